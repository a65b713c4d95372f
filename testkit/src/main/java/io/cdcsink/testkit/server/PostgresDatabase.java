package io.cdcsink.testkit.server;

import static io.cdcsink.testkit.server.PostgresServer.PASSWORD;
import static io.cdcsink.testkit.server.PostgresServer.USER;

import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One database of a {@link PostgresServer}, reached as the superuser over JDBC. Thread-safe. */
public final class PostgresDatabase {
  private final String address;
  private final String name;

  PostgresDatabase(String address, String name) {
    this.address = address;
    this.name = name;
  }

  /** The database's name. */
  public String name() {
    return name;
  }

  /** The host of the database's server. */
  public String host() {
    return address.substring(0, address.lastIndexOf(':'));
  }

  /** The port of the database's server. */
  public int port() {
    return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
  }

  /** {@code postgresql://user:password@host:port/database}, for the superuser. */
  public String url() {
    return "postgresql://%s:%s@%s/%s".formatted(USER, PASSWORD, address, name);
  }

  /** The JDBC URL, with the user and the password. */
  public String jdbcUrl() {
    return "jdbc:postgresql://%s/%s?user=%s&password=%s".formatted(address, name, USER, PASSWORD);
  }

  /** A new connection, for the caller to close. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(jdbcUrl());
  }

  /** Runs one or more statements, separated by semicolons. */
  public void execute(String sql) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** A query's rows, with each value as {@code to_jsonb} gives it and times in UTC. */
  public List<Row> query(String select) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SET TIME ZONE 'UTC'");
      List<Row> rows = new ArrayList<>();
      try (ResultSet result =
          statement.executeQuery("SELECT to_jsonb(found.*) FROM (" + select + ") found")) {
        while (result.next()) {
          rows.add(Row.fromJson(result.getString(1)));
        }
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** All the rows of a table on the search path, by the ids that these key columns give. */
  public Map<String, Row> rows(String table, List<String> key) {
    Map<String, Row> rows = new TreeMap<>();
    query("TABLE \"" + table.replace("\"", "\"\"") + "\"")
        .forEach(row -> rows.put(Key.of(row.select(key)).id(), row));
    return rows;
  }
}
