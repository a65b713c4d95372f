package io.cdcsink.database.internal.table;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Key;
import io.cdcsink.database.internal.server.Relation;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.database.internal.server.Stamp;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Bisection;
import io.debezium.relational.Column;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Selects a table's rows, each time in a short transaction of its own. */
final class Selects {
  private static final int KEYS_PER_SELECT = 500;
  private static final int CURSOR_FORMAT = 1;
  private static final Set<String> NO_SUCH_COLUMN = Set.of("42703", "42S22");

  private final Server server;
  private final Relation relation;
  private final RowForm form;
  private final String outdated;
  private final List<Column> order;
  private int fetchSize;
  private long bytesPerRow = 1;

  /** {@code mayBeNewer} is false if no row shows a change above the stamp. */
  record Rows(List<Change> changes, @Nullable String next, boolean mayBeNewer) {}

  /**
   * {@code outdated} is SQL for whether a row shows that the form no longer holds; null if none
   * can.
   */
  Selects(Server server, Relation relation, RowForm form, @Nullable String outdated) {
    this.outdated = outdated == null ? "FALSE" : outdated;
    this.server = server;
    this.relation = relation;
    this.form = form;
    fetchSize = server.fetchSize();
    List<Column> primary = relation.table().primaryKeyColumns();
    // Debezium takes a unique index for a missing primary key, and its nulls would have no order.
    order =
        primary.isEmpty()
                || primary.stream().anyMatch(Column::isOptional)
                || !form.columns().containsAll(primary)
            ? form.key()
            : primary;
  }

  Relation relation() {
    return relation;
  }

  RowForm form() {
    return form;
  }

  /** {@code newer} is SQL for whether a row may show a change above the stamp. */
  Rows after(@Nullable String cursor, int maxRows, long maxBytes, Stamp stamp, String newer)
      throws SQLException {
    List<Object> parameters = new ArrayList<>();
    String condition = cursor == null ? "TRUE" : server.after(order, parse(cursor), parameters);
    // A server may send all the rows that it is asked for, even after the page is full.
    long limit = Math.min(maxRows - 1, maxBytes / bytesPerRow) + 1;
    String ending = " ORDER BY " + names(order) + " LIMIT " + limit;
    return select(newer, condition + ending, parameters, stamp, limit, maxBytes);
  }

  List<Change> withKeys(List<Key> keys, Stamp stamp) throws SQLException {
    List<Change> rows = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += KEYS_PER_SELECT) {
      addRows(keys.subList(from, Math.min(keys.size(), from + KEYS_PER_SELECT)), stamp, rows);
    }
    return rows;
  }

  /** Text that is no value of the key's type names no row. */
  private void addRows(List<Key> keys, Stamp stamp, List<Change> rows) throws SQLException {
    try {
      List<Object> parameters = new ArrayList<>();
      keys.forEach(key -> parameters.addAll(form.parametersOf(key)));
      String one = "(" + String.join(", ", Collections.nCopies(form.key().size(), "?")) + ")";
      String all = String.join(", ", Collections.nCopies(keys.size(), one));
      String condition = "(" + names(form.key()) + ") IN (" + all + ")";
      rows.addAll(
          select("TRUE", condition, parameters, stamp, Long.MAX_VALUE, Long.MAX_VALUE).changes);
    } catch (SQLException | UnreadableKey e) {
      if (e instanceof SQLException sql && !String.valueOf(sql.getSQLState()).startsWith("22")) {
        throw sql;
      } else if (keys.size() > 1) {
        for (List<Key> half : Bisection.halves(keys)) {
          addRows(half, stamp, rows);
        }
      } else if (!keys.get(0).columns().columns().isEmpty()) {
        throw new BadChangeException(
            "the key is no value of the columns %s of %s"
                .formatted(names(form.key()), relation.table().id()));
      }
    }
  }

  private Rows select(
      String newer,
      String condition,
      List<Object> parameters,
      Stamp stamp,
      long limit,
      long maxBytes)
      throws SQLException {
    try {
      server.begin();
      Rows rows;
      try (PreparedStatement statement = server.sql().prepare(sql(newer, condition), parameters)) {
        statement.setFetchSize(fetchSize);
        try (ResultSet result = statement.executeQuery()) {
          rows = read(result, stamp, limit, maxBytes);
        }
      }
      // The transaction's lock has kept the columns as they were read.
      if (!server.signature(relation.table().id()).equals(relation.signature())) {
        throw migrated();
      }
      return rows;
    } catch (SQLException e) {
      if (NO_SUCH_COLUMN.contains(String.valueOf(e.getSQLState()))) {
        throw migrated();
      } else if (!server.isFetchTooLarge(e) || fetchSize == 1) {
        throw e;
      }
    } finally {
      server.sql().rollBack();
    }
    fetchSize = Math.max(1, fetchSize / 8);
    return select(newer, condition, parameters, stamp, limit, maxBytes);
  }

  private RetryLaterException migrated() {
    return new RetryLaterException(
        "the columns of " + relation.table().id() + " changed while the table was being read");
  }

  private Rows read(ResultSet result, Stamp stamp, long limit, long maxBytes) throws SQLException {
    List<Column> columns = form.columns();
    Object[] values = new Object[form.width()];
    RowWriter writer = form.writer(stamp);
    List<Change> changes = new ArrayList<>();
    String next = null;
    boolean mayBeNewer = false;
    while (next == null && result.next()) {
      if (result.getBoolean(columns.size() + order.size() + 2)) {
        throw migrated();
      }
      for (int i = 0; i < columns.size(); i++) {
        values[columns.get(i).position() - 1] = server.value(result, i + 1, columns.get(i));
      }
      changes.add(writer.change(values));
      mayBeNewer |= result.getBoolean(columns.size() + order.size() + 1);
      if (changes.size() == limit || writer.bytes() >= maxBytes) {
        next = cursor(result, columns.size());
      }
    }
    writer.requireNoLoss();
    bytesPerRow = changes.isEmpty() ? bytesPerRow : writer.bytes() / changes.size();
    return new Rows(changes, next, mayBeNewer);
  }

  private String sql(String newer, String condition) {
    var sql = new StringJoiner(", ", "SELECT ", " FROM " + relation.from() + " t WHERE ");
    form.columns().forEach(column -> sql.add(server.selection(column)));
    order.forEach(column -> sql.add(server.cursorText(column)));
    sql.add(newer).add(outdated);
    var where = new StringJoiner(" AND ");
    // A row with null in its key has no place in a copy.
    form.key().stream()
        .filter(Column::isOptional)
        .forEach(column -> where.add(names(List.of(column)) + " IS NOT NULL"));
    if (relation.rowFilter() != null) {
      where.add("(" + relation.rowFilter() + ")");
    }
    return sql.toString() + where.add(condition);
  }

  private String names(List<Column> columns) {
    return columns.stream().map(c -> "t." + server.quote(c.name())).collect(joining(", "));
  }

  private String cursor(ResultSet row, int skipped) throws SQLException {
    Map<String, Object> after = new LinkedHashMap<>();
    for (int i = 0; i < order.size(); i++) {
      after.put(order.get(i).name(), row.getString(skipped + i + 1));
    }
    return Json.of(new TreeMap<>(Map.of("format", CURSOR_FORMAT, "after", after))).text();
  }

  private List<Object> parse(String cursor) {
    if (Json.parse(cursor).value() instanceof Map<?, ?> stored
        && Long.valueOf(CURSOR_FORMAT).equals(stored.get("format"))
        && stored.get("after") instanceof Map<?, ?> after
        && List.copyOf(after.keySet()).equals(order.stream().map(Column::name).toList())) {
      return order.stream()
          .map(column -> server.cursorParameter(column, String.valueOf(after.get(column.name()))))
          .toList();
    }
    throw new SetupException(
        "The stored place in %s is for another key, or from a later release. Read the table from its start."
            .formatted(relation.table().id()));
  }
}
