package io.cdcsink.documents.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/**
 * The statements on a SQLite file. Each takes many keys, since a call costs more than a look-up.
 */
final class SqliteTransaction implements Transaction {
  static final String CREATE =
      "CREATE TABLE IF NOT EXISTS document_state (key BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID";

  private static final int[] CHUNKS = {128, 16, 4, 1};
  private static final Sql GET =
      new Sql("SELECT value FROM (VALUES %s) LEFT JOIN document_state ON key = column1", "(?)");
  private static final String IN_RANGES =
      " FROM (VALUES %s) CROSS JOIN document_state ON key >= column2 AND key < column3";
  private static final Sql KEYS = new Sql("SELECT column1, key" + IN_RANGES, "(#,?,?)");
  private static final Sql COUNT =
      new Sql("SELECT count(*) FROM (SELECT 1" + IN_RANGES + " LIMIT ?)", "(#,?,?)");
  private static final Sql PUT =
      new Sql(
          "INSERT OR FAIL INTO document_state VALUES %s ON CONFLICT DO UPDATE SET value = excluded.value",
          "(?,?)");
  private static final Sql REMOVE = new Sql("DELETE FROM document_state WHERE key IN (%s)", "?");

  private final Connection connection;
  private final Map<Sized, PreparedStatement> prepared = new HashMap<>();

  /** {@code item} is repeated in the text, with its position in place of the #. */
  private record Sql(String text, String item) {}

  private record Sized(Sql sql, int items) {}

  private interface Binder<T> {
    void bind(PreparedStatement statement, int position, T item) throws SQLException;
  }

  private interface Runner {
    /** Returns whether to go on with the next chunk. */
    boolean run(PreparedStatement statement, int first, int items) throws SQLException;
  }

  SqliteTransaction(Connection connection) {
    this.connection = connection;
  }

  @Override
  public List<byte @Nullable []> get(List<String> keys) {
    List<byte @Nullable []> values = new ArrayList<>();
    long[] bytes = {0};
    inChunks(
        GET,
        keys,
        SqliteTransaction::bindKey,
        (statement, first, items) -> {
          try (ResultSet rows = statement.executeQuery()) {
            while (bytes[0] < READ_BYTES && rows.next()) {
              byte[] value = rows.getBytes(1);
              values.add(value);
              bytes[0] += value == null ? 0 : value.length;
            }
          }
          return bytes[0] < READ_BYTES;
        });
    return values;
  }

  @Override
  public List<List<String>> keys(List<Range> ranges, int limit) {
    List<List<String>> found = new ArrayList<>();
    ranges.forEach(range -> found.add(new ArrayList<>(2)));
    int[] left = {limit};
    inChunks(
        KEYS,
        ranges,
        SqliteTransaction::bindRange,
        (statement, first, items) -> {
          // A cross join keeps the order of its loops, and the inner loop walks the primary key.
          try (ResultSet rows = statement.executeQuery()) {
            for (; left[0] > 0 && rows.next(); left[0]--) {
              found.get(first + rows.getInt(1)).add(new String(rows.getBytes(2), ISO_8859_1));
            }
          }
          return left[0] > 0;
        });
    return found;
  }

  @Override
  public long count(List<Range> ranges, int limit) {
    long[] count = {0};
    inChunks(
        COUNT,
        ranges,
        SqliteTransaction::bindRange,
        (statement, first, items) -> {
          statement.setLong(2 * items + 1, limit - count[0]);
          try (ResultSet rows = statement.executeQuery()) {
            count[0] += rows.next() ? rows.getLong(1) : 0;
          }
          return count[0] < limit;
        });
    return count[0];
  }

  @Override
  public void write(SortedMap<String, byte @Nullable []> entries) {
    List<String> removed = new ArrayList<>();
    List<Map.Entry<String, byte @Nullable []>> put = new ArrayList<>();
    for (Map.Entry<String, byte @Nullable []> entry : entries.entrySet()) {
      if (entry.getValue() == null) {
        removed.add(entry.getKey());
      } else {
        put.add(entry);
      }
    }
    Runner update = (statement, first, items) -> statement.executeUpdate() >= 0;
    inChunks(REMOVE, removed, SqliteTransaction::bindKey, update);
    inChunks(
        PUT,
        put,
        (statement, position, entry) -> {
          bindKey(statement, 2 * position, entry.getKey());
          statement.setBytes(2 * position + 2, entry.getValue());
        },
        update);
  }

  private static void bindKey(PreparedStatement statement, int position, String key)
      throws SQLException {
    statement.setBytes(position + 1, key.getBytes(ISO_8859_1));
  }

  private static void bindRange(PreparedStatement statement, int position, Range range)
      throws SQLException {
    bindKey(statement, 2 * position, range.from());
    bindKey(statement, 2 * position + 1, range.to());
  }

  private <T> void inChunks(Sql sql, List<T> items, Binder<T> binder, Runner runner) {
    try {
      int first = 0;
      for (int size : CHUNKS) {
        for (; items.size() - first >= size; first += size) {
          PreparedStatement statement = prepare(new Sized(sql, size));
          for (int i = 0; i < size; i++) {
            binder.bind(statement, i, items.get(first + i));
          }
          if (!runner.run(statement, first, size)) {
            return;
          }
        }
      }
    } catch (SQLException e) {
      // The driver closes a statement that has failed.
      prepared.keySet().removeIf(sized -> sized.sql.equals(sql));
      throw Exceptions.propagate(e);
    }
  }

  private PreparedStatement prepare(Sized sized) throws SQLException {
    PreparedStatement statement = prepared.get(sized);
    if (statement == null) {
      String items =
          IntStream.range(0, sized.items)
              .mapToObj(i -> sized.sql.item.replace("#", Integer.toString(i)))
              .collect(Collectors.joining(","));
      statement = connection.prepareStatement(sized.sql.text.formatted(items));
      prepared.put(sized, statement);
    }
    return statement;
  }

  boolean hasForeignTables() throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT 1 FROM sqlite_schema WHERE name <> 'document_state' AND name NOT LIKE 'sqlite%'")) {
      return rows.next();
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  void rollBack() {
    try {
      execute("ROLLBACK");
    } catch (SQLException alreadyRolledBack) {
      // SQLite does that itself after some errors, such as a full disk.
    }
  }

  void close() throws SQLException {
    connection.close();
  }
}
