package io.cdcsink.postgres.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Urls;
import io.r2dbc.postgresql.PostgresqlConnectionConfiguration;
import io.r2dbc.postgresql.client.SSLMode;
import io.r2dbc.spi.ConnectionFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A connection URL. No message quotes it, since any part of a malformed one may be the password.
 *
 * @param settings the user, the password, the database and the parameters, where given
 */
public record PostgresUrl(String host, int port, Map<String, String> settings) implements Endpoint {
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?i:(?:jdbc:|r2dbc:(?:pool:)?)?postgres(?:ql)?)://"
              + "(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<database>[^/?@]*))?(?:\\?(?<query>.*))?");
  private static final List<String> PARAMETERS =
      List.of(
          "user",
          "password",
          "ssl",
          "sslmode",
          "sslrootcert",
          "sslcert",
          "sslkey",
          "sslpassword",
          "currentSchema",
          "application_name");

  public PostgresUrl {
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("The PostgreSQL URL's port must be from 1 to 65535");
    }
    sslMode(settings);
    settings = Map.copyOf(settings);
  }

  public static PostgresUrl parse(String url) {
    Matcher match = SYNTAX.matcher(url.strip());
    if (!match.matches()) {
      throw new IllegalArgumentException(
          "Write the PostgreSQL URL as postgresql://user:password@host:port/database, with one host"
              + " and with any / ? @ or % inside a part percent-encoded");
    }
    Map<String, String> settings = new HashMap<>();
    for (String part : List.of("user", "password", "database")) {
      if (!requireNonNullElse(match.group(part), "").isEmpty()) {
        settings.put(part, decode(match.group(part)));
      }
    }
    for (String pair : requireNonNullElse(match.group("query"), "").split("&", -1)) {
      if (!pair.isEmpty()) {
        String[] parts = pair.split("=", 2);
        settings.put(parameter(parts[0]), parts.length == 2 ? decode(parts[1]) : "true");
      }
    }
    int port = Integer.parseInt(requireNonNullElse(match.group("port"), "5432"));
    return new PostgresUrl(match.group("host"), port, settings);
  }

  /** libpq, JDBC and R2DBC differ in case and underscores. */
  private static String parameter(String spelling) {
    return PARAMETERS.stream()
        .filter(name -> name.replace("_", "").equalsIgnoreCase(spelling.replace("_", "")))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The PostgreSQL URL has a parameter other than %s. For more options, pass a ConnectionFactory, or to Debezium a property"
                        .formatted(String.join(", ", PARAMETERS))));
  }

  private static String decode(String text) {
    return Urls.percentDecode(text, "PostgreSQL");
  }

  public String user() {
    return settings.getOrDefault("user", System.getProperty("user.name"));
  }

  /** The SSL mode, under libpq's name for it. */
  public String sslMode() {
    return sslMode(settings);
  }

  private static String sslMode(Map<String, String> settings) {
    boolean demanded = !settings.getOrDefault("ssl", "false").equalsIgnoreCase("false");
    String given = settings.getOrDefault("sslmode", demanded ? "verify-full" : "prefer");
    String mode = given.toLowerCase(Locale.ROOT).replace('_', '-');
    return switch (mode) {
      case "disable", "allow", "prefer", "verify-ca", "verify-full" -> mode;
      // As in libpq, naming an authority asks for it to be checked.
      case "require" -> settings.containsKey("sslrootcert") ? "verify-ca" : mode;
      default ->
          throw new IllegalArgumentException(
              "sslmode must be disable, allow, prefer, require, verify-ca or verify-full");
    };
  }

  @Override
  public PostgresUrl withPassword(String password) {
    return with("password", password);
  }

  @Override
  public PostgresUrl withCredentials(String username, String password) {
    return with("user", username).withPassword(password);
  }

  @Override
  public PostgresUrl withCaCertificate(Path pem) {
    PostgresUrl trusting =
        with("sslrootcert", pem.toString())
            .with("sslmode", settings.getOrDefault("sslmode", "verify-full"));
    if (!trusting.sslMode().startsWith("verify")) {
      throw new IllegalArgumentException(
          "The URL's sslmode checks no certificate. Leave it out, or make it verify-full");
    }
    return trusting;
  }

  private PostgresUrl with(String setting, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(setting, requireNonNull(value));
    return new PostgresUrl(host, port, changed);
  }

  @Override
  public ConnectionFactory connections() {
    var configuration =
        PostgresqlConnectionConfiguration.builder()
            .host(host.replaceAll("[\\[\\]]", ""))
            .port(port)
            .username(user())
            .applicationName(settings.getOrDefault("application_name", "cdcsink"))
            .sslMode(SSLMode.fromValue(sslMode()))
            .connectTimeout(Duration.ofSeconds(5))
            .tcpKeepAlive(true)
            // A plan that was cached while a table was small would scan it once it is large.
            .preparedStatementCacheQueries(0);
    ifSet("password", configuration::password);
    ifSet("database", configuration::database);
    ifSet("currentSchema", configuration::schema);
    ifSet("sslpassword", configuration::sslPassword);
    ifSet("sslrootcert", file -> configuration.sslRootCert(readable("sslrootcert", file)));
    ifSet("sslcert", file -> configuration.sslCert(readable("sslcert", file)));
    ifSet("sslkey", file -> configuration.sslKey(readable("sslkey", file)));
    return new PoolerFallback(configuration);
  }

  private void ifSet(String name, Consumer<String> use) {
    Optional.ofNullable(settings.get(name)).ifPresent(use);
  }

  private static String readable(String parameter, String file) {
    if (!Files.isReadable(Path.of(file))) {
      throw new SetupException("Cannot read %s, the URL's %s.".formatted(file, parameter));
    }
    return file;
  }

  @Override
  public String toString() {
    return "PostgreSQL at " + host + ":" + port;
  }
}
