package io.cdcsink.internal.softdelete;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.names.Spelling;
import io.cdcsink.internal.names.UsesNames;
import io.cdcsink.internal.revision.Rule;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.sink.Copy;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A sink's last step. An upsert gains the table's column as null, and a delete becomes a partial
 * update of that column. A partial change never replaces the change before it, so the row's last
 * values are written however the changes are batched, and the guard orders both as it does any
 * others. Immutable.
 */
public final class SoftDeletes implements UnaryOperator<Change>, UsesNames, Rule.Source {
  public static final SoftDeletes NONE = new SoftDeletes(Map.of());

  private static final ColumnType TIME = ColumnType.of(ColumnType.Kind.TIMESTAMPTZ);

  /** By table, as the user wrote it. */
  private final Map<String, String> columns;

  private final PerTable<Optional<TimeColumn>> byTable;

  private record TimeColumn(String name, Schema type) {
    Row setIn(Row row, @Nullable String time) {
      return row.with(name, time).withTypes(type);
    }
  }

  private SoftDeletes(Map<String, String> columns) {
    this.columns = columns;
    Map<String, TimeColumn> bare = new HashMap<>();
    columns.forEach(
        (table, name) ->
            bare.put(Spelling.bare(table), new TimeColumn(name, Schema.of(Map.of(name, TIME)))));
    byTable = new PerTable<>(table -> Optional.ofNullable(table.findIn(bare)));
  }

  public SoftDeletes and(String table, String column) {
    Map<String, String> more = new HashMap<>(columns);
    more.put(Arguments.text("A table", table), Arguments.text("The column of softDelete", column));
    return new SoftDeletes(Map.copyOf(more));
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Null if the table's deletes remove their rows. */
  public @Nullable String columnOf(Table table) {
    return byTable.get(table).map(TimeColumn::name).orElse(null);
  }

  @Override
  public Change apply(Change change) {
    TimeColumn column = byTable.get(change.table()).orElse(null);
    if (column == null || change.operation() == Operation.TRUNCATE) {
      return change;
    }
    if (change.operation() == Operation.DELETE) {
      return change.toBuilder()
          .operation(Operation.UPDATE)
          .after(column.setIn(Row.empty(), timeOf(change)))
          .completeness(Completeness.SOFT_DELETE)
          .build();
    }
    refuseNamesake(change, column.name);
    return change.toBuilder()
        .after(column.setIn(change.row(), null), change.missingColumns())
        .completeness(change.completeness())
        .build();
  }

  /** Asks a {@link Copy} whether the change's row is soft-deleted. See {@link #isDeleted}. */
  Change probe(Change change) {
    TimeColumn column = byTable.get(change.table()).orElseThrow();
    return change.toBuilder()
        .operation(Operation.UPDATE)
        .before(change.after() == null || change.isSoftDelete() ? change.before() : change.row())
        .after(column.setIn(Row.empty(), null))
        .completeness(Completeness.SOFT_DELETE)
        .build();
  }

  /** Refuses a table whose {@link #probe} would take every deleted row for a live one. */
  void requireProbes(Copy copy, Table table) {
    if (columnOf(table) != null && !copy.comparesColumns(table)) {
      throw new SetupException(
          ("softDelete cannot mark the rows of %s, since the destination rewrites them, as an ingest"
                  + " pipeline does. Take softDelete or the ingest pipeline off that table.")
              .formatted(table));
    }
  }

  /** From the answer to a {@link #probe}, whose column is null. */
  boolean isDeleted(Table table, Copy.Found found) {
    String column = columnOf(table);
    return found.id() != null
        && found.differing().stream().anyMatch(name -> name.equalsIgnoreCase(column));
  }

  /** In milliseconds, which every destination keeps. */
  private static String timeOf(Change delete) {
    Instant time = delete.sourceTime();
    if (time == null) {
      throw new SetupException(
          ("A delete from %s has no source time, which softDelete needs. Have the producer send it;"
                  + " for flattened records, add source.ts_ms to add.fields and rewrite deletes.")
              .formatted(delete.table()));
    }
    return time.truncatedTo(ChronoUnit.MILLIS).toString();
  }

  /** In any letter case, since a destination may take the two for one column. */
  private static void refuseNamesake(Change change, String column) {
    for (String name : change.row().columns()) {
      if (name.equalsIgnoreCase(column)) {
        throw new SetupException(
            ("Table %s has a column %s of its own, which softDelete would overwrite. Give softDelete"
                    + " another name, or rename or drop the table's column.")
                .formatted(change.table(), name));
      }
    }
  }

  @Override
  public List<Use> uses() {
    return columns.keySet().stream().map(table -> new Use(List.of(table), null)).toList();
  }

  @Override
  public List<Rule> rulesFor(Table table) {
    String column = columnOf(table);
    return column == null ? List.of() : List.of(new Rule("softDelete", column));
  }
}
