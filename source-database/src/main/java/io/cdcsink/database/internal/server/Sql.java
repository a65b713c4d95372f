package io.cdcsink.database.internal.server;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs statements on a connection that is opened when it is needed, and commits nothing. */
public final class Sql implements AutoCloseable {
  private final Work<Connection> opener;
  private final int textType;
  private @Nullable Connection connection;

  /** Something that is done with a database. */
  public interface Work<T> {
    T run() throws SQLException;
  }

  /** {@code textType} is the JDBC type under which text is sent. */
  public Sql(Work<Connection> opener, int textType) {
    this.opener = opener;
    this.textType = textType;
  }

  public Connection connection() throws SQLException {
    if (connection == null || connection.isClosed()) {
      connection = opener.run();
    }
    return connection;
  }

  public PreparedStatement prepare(String sql, List<?> parameters) throws SQLException {
    PreparedStatement statement = connection().prepareStatement(sql);
    for (int i = 0; i < parameters.size(); i++) {
      if (parameters.get(i) instanceof String text) {
        statement.setObject(i + 1, text, textType);
      } else {
        statement.setObject(i + 1, parameters.get(i));
      }
    }
    return statement;
  }

  public void execute(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, List.of(parameters))) {
      statement.execute();
    }
  }

  /** With empty text for null. */
  public List<List<String>> rows(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, List.of(parameters));
        ResultSet result = statement.executeQuery()) {
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(requireNonNullElse(result.getString(i), ""));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  /** The first column of each row. */
  public List<String> texts(String sql, Object... parameters) throws SQLException {
    return rows(sql, parameters).stream().map(row -> row.get(0)).toList();
  }

  /** Ends the transaction, if there is one, and so gives up its locks. */
  public void rollBack() {
    try {
      if (connection != null && !connection.getAutoCommit()) {
        connection.rollback();
        connection.setAutoCommit(true);
      }
    } catch (SQLException broken) {
      close();
    }
  }

  @Override
  public void close() {
    Connection closing = connection;
    connection = null;
    try {
      if (closing != null) {
        closing.close();
      }
    } catch (SQLException broken) {
      // The server ends the session when the socket closes.
    }
  }
}
