package io.cdcsink.database.internal.mysql;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.database.internal.server.Address;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Urls;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A MySQL or MariaDB server. No message quotes the URL, since any part of a malformed one may be
 * the password.
 *
 * @param settings the user, the password, the database and the parameters, where given
 */
public record MysqlUrl(String host, int port, Map<String, String> settings) implements Address {
  private static final String SCHEME = "(?i:(?:jdbc:)?(?:mysql|mariadb))://";
  private static final Pattern SYNTAX =
      Pattern.compile(
          SCHEME
              + "(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<database>[^/?@]*))?(?:\\?(?<query>.*))?");
  private static final Set<String> PARAMETERS =
      Set.of("user", "password", "sslmode", "sslrootcert");

  /** The driver's name for each sslmode, as PostgreSQL, MySQL and MariaDB spell them. */
  private static final Map<String, String> SSL_MODES =
      Map.of(
          "disabled?", "disable",
          "prefer(red)?", "prefer",
          "required?|trust", "trust",
          "verify.ca", "verify-ca",
          "verify.(full|identity)", "verify-full");

  public static boolean isOne(String url) {
    return Pattern.compile(SCHEME).matcher(url.strip()).lookingAt();
  }

  public static MysqlUrl parse(String url) {
    Matcher match = SYNTAX.matcher(url.strip());
    int port =
        match.matches() ? Integer.parseInt(requireNonNullElse(match.group("port"), "3306")) : 0;
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "Write the MySQL URL as mysql://user:password@host:port/database, with one host and with"
              + " any / ? @ or % inside a part percent-encoded");
    }
    Map<String, String> settings = new HashMap<>();
    for (String part : List.of("user", "password", "database")) {
      if (!requireNonNullElse(match.group(part), "").isEmpty()) {
        settings.put(part, Urls.percentDecode(match.group(part), "MySQL"));
      }
    }
    for (String pair : requireNonNullElse(match.group("query"), "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      String name = parts[0].toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
      if (parts.length == 2 && PARAMETERS.contains(name)) {
        settings.put(name, Urls.percentDecode(parts[1], "MySQL"));
      } else if (!pair.isEmpty()) {
        throw new IllegalArgumentException(
            "The MySQL URL has a parameter other than user, password, sslmode and sslrootcert");
      }
    }
    var parsed = new MysqlUrl(match.group("host"), port, Map.copyOf(settings));
    parsed.sslMode();
    return parsed;
  }

  public String user() {
    return settings.getOrDefault("user", System.getProperty("user.name"));
  }

  /** As the driver spells it, or "prefer". */
  public String sslMode() {
    String given =
        settings.getOrDefault(
            "sslmode", settings.containsKey("sslrootcert") ? "verify-full" : "prefer");
    return SSL_MODES.entrySet().stream()
        .filter(mode -> given.matches("(?i)" + mode.getKey()))
        .map(Map.Entry::getValue)
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "sslmode must be disable, prefer, require, verify-ca or verify-full"));
  }

  @Override
  public MysqlUrl withCredentials(String username, String password) {
    return with("user", username).withPassword(password);
  }

  @Override
  public MysqlUrl withPassword(String password) {
    return with("password", password);
  }

  @Override
  public MysqlUrl withCaCertificate(Path pem) {
    MysqlUrl trusting = with("sslrootcert", pem.toString());
    if (!trusting.sslMode().startsWith("verify")) {
      throw new IllegalArgumentException(
          "The URL's sslmode checks no certificate. Leave it out, or make it verify-full");
    }
    return trusting;
  }

  private MysqlUrl with(String setting, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(setting, value);
    return new MysqlUrl(host, port, Map.copyOf(changed));
  }

  /** A connection in UTC, through MariaDB's driver, which serves both kinds of server. */
  public Connection open() throws SQLException {
    if (!sslMode().equals("prefer")) {
      return open(sslMode());
    }
    try {
      return open("trust");
    } catch (SQLException e) {
      if (!String.valueOf(e.getMessage()).contains("ssl not enabled")) {
        throw e;
      }
      return open("disable");
    }
  }

  private Connection open(String sslMode) throws SQLException {
    var login = new Properties();
    login.put("user", user());
    login.put("password", settings.getOrDefault("password", ""));
    login.put("sslMode", sslMode);
    Optional.ofNullable(settings.get("sslrootcert"))
        .ifPresent(pem -> login.put("serverSslCert", pem));
    login.put("allowPublicKeyRetrieval", "true");
    login.put("allowLocalInfile", "false");
    login.put("tinyInt1isBit", "false");
    login.put("connectTimeout", "5000");
    login.put("socketTimeout", "600000");
    login.put("sessionVariables", "time_zone='+00:00',sql_mode='',lock_wait_timeout=30");
    return new org.mariadb.jdbc.Driver()
        .connect("jdbc:mariadb://" + host + ":" + port + "/", login);
  }

  @Override
  public Server connect(Connector connector) throws SQLException {
    return new MysqlServer(this, connector);
  }

  @Override
  public CdcException classify(SQLException error) {
    String state = requireNonNullElse(error.getSQLState(), "08000");
    int code = error.getErrorCode();
    if (Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(20)
        .anyMatch(CertificateException.class::isInstance)) {
      return new SetupException(
          "The certificate of %s is not trusted. Name its authority's PEM file in caCertificate."
              .formatted(this));
    }
    // Only these texts are known to quote no value. 1064 quotes the statement.
    boolean onlyNames = state.matches("(08|28|42|3D|70).*") && code != 1064;
    String said =
        onlyNames
            ? "%s says: %s".formatted(this, error.getMessage())
            : "%s failed with error %s (SQLSTATE %s)".formatted(this, code, state);
    boolean outage =
        state.matches("(08|40|70).*") || Set.of(1040, 1203, 1205, 1226, 1412, 3024).contains(code);
    return outage ? new UnavailableException(said) : new SetupException(said + ".");
  }

  @Override
  public String toString() {
    return "MySQL at " + host + ":" + port;
  }
}
