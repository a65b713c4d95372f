package io.cdcsink.stores;

import static io.r2dbc.spi.ConnectionFactoryOptions.HOST;
import static io.r2dbc.spi.ConnectionFactoryOptions.PORT;
import static io.r2dbc.spi.ConnectionFactoryOptions.USER;

import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.postgresql.PostgresqlConnectionFactoryProvider;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryOptions;
import io.r2dbc.spi.Option;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL URL, read by R2DBC's parser. No message quotes it, since it holds a password. */
final class PostgresAddress {
  // Strict, or part of a password with a bare "/" or "@" would be shown as the host.
  private static final Pattern SHAPE =
      Pattern.compile(
          "(?:jdbc:|r2dbc:(?:pool:)?)?postgres(?:ql)?"
              + "(://(?:[^/?@]*@)?(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?(?:/[^/?@]*)?(?:\\?[^@]*)?)");

  /** From libpq's names to the driver's. */
  private static final Map<String, String> SPELLINGS =
      Map.of(
          "sslmode", "sslMode",
          "sslrootcert", "sslRootCert",
          "sslcert", "sslCert",
          "sslkey", "sslKey",
          "sslpassword", "sslPassword",
          "application_name", "applicationName");

  private final ConnectionFactoryOptions options;

  private PostgresAddress(ConnectionFactoryOptions options) {
    this.options = options;
  }

  static PostgresAddress parse(String url) {
    Matcher shape = SHAPE.matcher(url.strip());
    ConnectionFactoryOptions given = shape.matches() ? parseOrNull(shape.group(1)) : null;
    if (given == null) {
      throw new IllegalArgumentException(
          "A PostgreSQL URL is postgresql://user:password@host:port/database. Percent-encode special characters in a password");
    }
    ConnectionFactoryOptions.Builder options =
        ConnectionFactoryOptions.builder()
            .option(PORT, 5432)
            .option(USER, System.getProperty("user.name"))
            .option(Option.valueOf("applicationName"), "cdcsink")
            .option(
                Option.valueOf("sslMode"),
                Boolean.parseBoolean(String.valueOf(given.getValue(Option.valueOf("ssl"))))
                    ? "verify-full"
                    : "prefer")
            // PgBouncer cannot follow prepared statements.
            .option(Option.valueOf("preparedStatementCacheQueries"), 0)
            .from(given);
    SPELLINGS.forEach(
        (libpq, driver) -> {
          Object value = given.getValue(Option.valueOf(libpq));
          if (value != null) {
            options.option(Option.sensitiveValueOf(driver), value);
          }
        });
    // As in libpq, naming an authority asks for it to be checked.
    if ("require".equals(given.getValue(Option.valueOf("sslmode")))
        && given.hasOption(Option.valueOf("sslrootcert"))) {
      options.option(Option.valueOf("sslMode"), "verify-ca");
    }
    return new PostgresAddress(options.build());
  }

  private static @Nullable ConnectionFactoryOptions parseOrNull(String afterScheme) {
    try {
      // That parser would read a plus in a password as a space.
      return ConnectionFactoryOptions.parse("r2dbc:postgresql" + afterScheme.replace("+", "%2B"));
    } catch (IllegalArgumentException quotesTheUrl) {
      return null;
    }
  }

  /** May read certificates, so it blocks. */
  ConnectionFactory connections() {
    return new PostgresqlConnectionFactory(
        PostgresqlConnectionFactoryProvider.builder(options).build());
  }

  @Override
  public String toString() {
    return "PostgreSQL at " + options.getValue(HOST) + ":" + options.getValue(PORT);
  }
}
