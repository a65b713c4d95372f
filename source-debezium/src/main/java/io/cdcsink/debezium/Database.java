package io.cdcsink.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Our own connection to the source database, opened when needed and dropped after an error. It
 * blocks, and its errors are CdcExceptions. Thread-safe.
 */
final class Database implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Database.class);

  private final Settings settings;
  private @Nullable Connection connection;

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  Database(Settings settings) {
    this.settings = settings;
  }

  /** Several statements make one transaction. */
  void execute(String sql, Object... parameters) {
    query(sql, row -> "", parameters);
  }

  String text(String sql, Object... parameters) {
    return query(sql, row -> row.getString(1), parameters).get(0);
  }

  synchronized <T> List<T> query(String sql, RowReader<T> reader, Object... parameters) {
    try (PreparedStatement statement = connection().prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<T> rows = new ArrayList<>();
      if (statement.execute()) {
        try (ResultSet result = statement.getResultSet()) {
          while (result.next()) {
            rows.add(reader.read(result));
          }
        }
      }
      return rows;
    } catch (SQLException e) {
      close();
      throw Failures.classify(e, settings);
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      var properties = new Properties();
      properties.put("loginTimeout", "5");
      properties.put("socketTimeout", "30");
      properties.put("tcpKeepAlive", "true");
      properties.put(
          "ApplicationName",
          settings.address().settings().getOrDefault("application_name", "cdcsink"));
      properties.putAll(settings.login());
      String url =
          "jdbc:postgresql://%s:%s/%s"
              .formatted(
                  settings.address().host(),
                  settings.address().port(),
                  URLEncoder.encode(settings.database(), UTF_8));
      connection = requireNonNull(new Driver().connect(url, properties));
    }
    return connection;
  }

  @Override
  public synchronized void close() {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      log.debug("Closing a connection failed", e);
    } finally {
      connection = null;
    }
  }
}
