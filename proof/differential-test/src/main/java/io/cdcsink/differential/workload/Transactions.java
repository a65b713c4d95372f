package io.cdcsink.differential.workload;

import static java.util.stream.Collectors.joining;

import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.Chance;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The application: random transactions on a few rows, so that each row changes often. */
public final class Transactions {
  private static final int ROWS = 16;
  private static final int ROWS_PER_FIRST_COLUMN = 4;

  private final SourceDatabase source;
  private final List<Table> tables;
  private final Chance chance;
  private final Map<String, Set<Integer>> rowsByTable = new HashMap<>();
  private int revision;

  public Transactions(SourceDatabase source, List<Table> tables, Chance chance) {
    this.source = source;
    this.tables = tables;
    this.chance = chance;
  }

  /** Brings each table up to a few rows. */
  public void fill() {
    for (Table table : tables) {
      while (rows(table).size() < 5) {
        insert(table, absent(table));
      }
    }
  }

  public void run(int count) {
    for (int i = 0; i < count; i++) {
      if (chance.percent(3)) {
        truncate(chance.oneOf(tables));
      } else {
        transaction();
      }
    }
    fill();
  }

  /** That of the latest write. */
  int revision() {
    return revision;
  }

  private void truncate(Table table) {
    source.session().execute("TRUNCATE TABLE " + source.quote(table.name()));
    rows(table).clear();
  }

  private void transaction() {
    Map<String, Set<Integer>> before = new HashMap<>();
    rowsByTable.forEach((table, rows) -> before.put(table, new TreeSet<>(rows)));
    source.session().execute("BEGIN");
    IntStream.range(0, chance.between(1, 6)).forEach(n -> change(chance.oneOf(tables)));
    if (chance.percent(10)) {
      source.session().execute("ROLLBACK");
      rowsByTable.putAll(before);
    } else {
      source.session().execute("COMMIT");
    }
  }

  private void change(Table table) {
    int row = chance.between(0, ROWS - 1);
    if (!rows(table).contains(row)) {
      insert(table, row);
    } else if (table.takesUpdates()) {
      switch (chance.between(0, 9)) {
        case 0, 1 -> delete(table, row);
        case 2 -> {
          delete(table, row);
          insert(table, row);
        }
        case 3 -> move(table, row, absent(table), unlogged(table));
        // The key takes another of its spellings, if it has any.
        case 4 -> move(table, row, row, unlogged(table));
        default -> update(table, assignments(some(table.values(), 30)), where(table, row));
      }
    }
  }

  private void insert(Table table, int row) {
    List<Column> given = table.values().stream().filter(column -> chance.percent(90)).toList();
    List<Column> columns = new ArrayList<>(table.key());
    columns.add(Column.REVISION);
    columns.addAll(given);
    List<String> values = new ArrayList<>(key(table, row));
    values.add(String.valueOf(++revision));
    given.forEach(column -> values.add(column.value(chance)));
    source
        .session()
        .execute(
            "INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                    source.quote(table.name()), source.names(columns), String.join(", ", values)));
    rows(table).add(row);
  }

  private void delete(Table table, int row) {
    source
        .session()
        .execute("DELETE FROM " + source.quote(table.name()) + " WHERE " + where(table, row));
    rows(table).remove(row);
  }

  /** Changes a row's key, and gives these other columns new values. */
  void move(Table table, int from, int to, List<Column> written) {
    update(table, Stream.concat(keyEquals(table, to), assignments(written)), where(table, from));
    rows(table).remove(from);
    rows(table).add(to);
  }

  /** Sends each row through the log whole, as must follow a migration that changed old rows. */
  void rewrite(Table table) {
    for (int row : rows(table)) {
      update(table, assignments(unlogged(table)), where(table, row));
    }
  }

  /** Gives the column this value in a row, and tells which row. */
  int set(Table table, Column column, String value) {
    int row = chance.oneOf(List.copyOf(rows(table)));
    update(table, Stream.of(source.quote(column.name()) + " = " + value), where(table, row));
    return row;
  }

  private void update(Table table, Stream<String> assignments, String where) {
    source
        .session()
        .execute(
            "UPDATE %s SET %s WHERE %s"
                .formatted(
                    source.quote(table.name()),
                    Stream.concat(assignments, Stream.of("revision = " + ++revision))
                        .collect(joining(", ")),
                    where));
  }

  /** The columns that the log leaves out of an update which does not write them. */
  private static List<Column> unlogged(Table table) {
    return table.identity().logsWholeRows() ? List.of() : table.largeColumns();
  }

  private List<Column> some(List<Column> columns, int percent) {
    return columns.stream().filter(column -> chance.percent(percent)).toList();
  }

  private Stream<String> assignments(List<Column> columns) {
    return columns.stream()
        .map(column -> source.quote(column.name()) + " = " + column.value(chance));
  }

  private String where(Table table, int row) {
    return keyEquals(table, row).collect(joining(" AND "));
  }

  private Stream<String> keyEquals(Table table, int row) {
    List<String> values = key(table, row);
    return IntStream.range(0, values.size())
        .mapToObj(i -> source.quote(table.key().get(i).name()) + " = " + values.get(i));
  }

  private List<String> key(Table table, int row) {
    List<Column> key = table.key();
    return key.size() == 1
        ? List.of(key.get(0).type().keyValue(row, chance))
        : List.of(
            key.get(0).type().keyValue(row / ROWS_PER_FIRST_COLUMN, chance),
            key.get(1).type().keyValue(row % ROWS_PER_FIRST_COLUMN, chance));
  }

  /** The number of a row that the table lacks. */
  int absent(Table table) {
    return chance.oneOf(
        IntStream.iterate(0, row -> row + 1)
            .filter(row -> !rows(table).contains(row))
            .limit(4)
            .boxed()
            .toList());
  }

  /** The numbers of the table's rows, from which their keys follow. */
  Set<Integer> rows(Table table) {
    return rowsByTable.computeIfAbsent(table.name(), name -> new TreeSet<>());
  }
}
