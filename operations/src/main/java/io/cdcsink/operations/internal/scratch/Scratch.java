package io.cdcsink.operations.internal.scratch;

import io.cdcsink.failure.SetupException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.sqlite.JDBC;

/**
 * An SQLite database of temporary tables, for what does not fit in memory. Its files have no name,
 * so no row contents outlast the process. For one thread.
 */
public final class Scratch implements AutoCloseable {
  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();

  /** Reads the current row of a result. */
  public interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Visits the current row of a result. */
  public interface Visitor {
    void visit(ResultSet row) throws SQLException;
  }

  public Scratch() {
    try {
      var settings = new Properties();
      settings.setProperty("temp_store", "FILE");
      settings.setProperty("jdbc.get_generated_keys", "false");
      connection = JDBC.createConnection("jdbc:sqlite::memory:", settings);
      try (var statement = connection.createStatement()) {
        statement.execute("PRAGMA temp.journal_mode = OFF");
        statement.execute("PRAGMA temp.cache_size = -32000");
        statement.execute("PRAGMA cache_size = -32000");
      }
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Gives the number of rows that it changed. */
  public int update(String sql, @Nullable Object... parameters) {
    try {
      return bind(sql, parameters).executeUpdate();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** The visitor may run other statements, but not this one. */
  public void forEach(String sql, Visitor visitor, @Nullable Object... parameters) {
    try (ResultSet rows = bind(sql, parameters).executeQuery()) {
      while (rows.next()) {
        visitor.visit(rows);
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  public <T> List<T> list(String sql, Reader<T> reader, @Nullable Object... parameters) {
    List<T> found = new ArrayList<>();
    forEach(sql, row -> found.add(reader.read(row)), parameters);
    return found;
  }

  public long count(String sql, @Nullable Object... parameters) {
    return list(sql, row -> row.getLong(1), parameters).get(0);
  }

  private PreparedStatement bind(String sql, @Nullable Object[] parameters) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  private static SetupException failure(SQLException e) {
    return new SetupException(
        "Cannot use temporary files: %s. Set SQLITE_TMPDIR to a folder with room for the log's rows."
            .formatted(e.getMessage()),
        e);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }
}
