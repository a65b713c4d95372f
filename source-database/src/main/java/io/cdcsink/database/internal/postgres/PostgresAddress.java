package io.cdcsink.database.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.database.internal.server.Address;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.failure.CdcException;
import io.cdcsink.postgres.internal.PostgresUrl;
import io.cdcsink.postgres.internal.SqlFailures;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;

/** A PostgreSQL database, for the JDBC driver. */
public record PostgresAddress(PostgresUrl url) implements Address {
  @Override
  public Address withCredentials(String username, String password) {
    return new PostgresAddress(url.withCredentials(username, password));
  }

  @Override
  public Address withPassword(String password) {
    return new PostgresAddress(url.withPassword(password));
  }

  @Override
  public Address withCaCertificate(Path pem) {
    return new PostgresAddress(url.withCaCertificate(pem));
  }

  public String database() {
    return url.settings().getOrDefault("database", url.user());
  }

  /** The URL's settings, as the JDBC driver's properties. */
  public Properties login() {
    var login = new Properties();
    login.putAll(url.settings());
    List.of("database", "ssl", "currentSchema", "application_name").forEach(login::remove);
    login.put("user", url.user());
    login.put("sslmode", url.sslMode());
    // The driver would look in ~/.postgresql, and its factory for the JVM's sends no client key.
    if (url.sslMode().startsWith("verify")) {
      login.computeIfAbsent("sslrootcert", name -> JvmAuthorities.pemFile().toString());
    }
    return login;
  }

  /** A plain connection, for a short look at the catalog. */
  public Connection open() throws SQLException {
    Properties login = login();
    login.put("connectTimeout", "5");
    login.put("socketTimeout", "60");
    return new org.postgresql.Driver()
        .connect(
            "jdbc:postgresql://%s:%d/%s"
                .formatted(url.host(), url.port(), URLEncoder.encode(database(), UTF_8)),
            login);
  }

  @Override
  public Server connect(Connector connector) throws SQLException {
    return PostgresServer.connect(this, connector);
  }

  @Override
  public CdcException classify(SQLException error) {
    String state = requireNonNullElse(error.getSQLState(), "08000");
    String said = String.valueOf(error.getMessage()).lines().findFirst().orElse("");
    // The driver's own refusals to log in, as for want of a password or of trust.
    boolean refused = state.equals("08004") || said.startsWith("SSL error: PKIX");
    return SqlFailures.outageOrSetup(refused ? "28000" : state, said, toString());
  }

  @Override
  public String toString() {
    return "The source database, " + url + ",";
  }
}
