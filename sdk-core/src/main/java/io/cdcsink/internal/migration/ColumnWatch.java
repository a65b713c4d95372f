package io.cdcsink.internal.migration;

import static io.cdcsink.internal.shared.Versions.isBefore;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.source.database.StreamedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Compares the columns of each of one partition's rows with those of its table's last row. Its
 * state is checkpointed, so that a migration during a stop is seen too.
 */
public final class ColumnWatch {
  /** The watch's key among the format states of a checkpoint. No Kafka topic can have this name. */
  public static final String STATE_KEY = "(columns)";

  private static final int FORMAT = 1;
  private static final int MAX_TABLES = 10_000;
  // Kafka keeps 4,096 characters with an offset. The tables past this are watched within a run.
  private static final int MAX_STATE_LENGTH = 1500;
  // Debezium's relational connectors, whose every row has every column.
  private static final Set<String> SCHEMES = Set.of("pg", "binlog", "mssql", "scn");

  private final Notices notices;
  private final Map<String, Seen> tables = new LinkedHashMap<>();
  private final PerTable<String> names = new PerTable<>(Table::toString);
  private @Nullable String state;

  /**
   * {@code shownBy} is the very schema, or else row's names, that last gave the columns in this
   * run.
   */
  private record Seen(
      Columns columns, Set<String> masked, Version since, @Nullable Object shownBy) {}

  public ColumnWatch(Notices notices, @Nullable String state) {
    this.notices = notices;
    this.state = state;
    if (state != null) {
      restore(state);
    }
  }

  /** The columns as a checkpoint's format state lists them, to look at. */
  public static ColumnWatch stored(Map<String, String> formatState) {
    return new ColumnWatch(new Notices(Instant::now), formatState.get(STATE_KEY));
  }

  /** The column names of the table's last row; null if the table is not watched. */
  public @Nullable Set<String> namesOf(Table table) {
    Seen seen = tables.get(table.toString());
    return seen == null ? null : seen.columns.byName().keySet();
  }

  @SuppressWarnings("ReferenceEquality") // records with equal schemas share one
  public void observe(Change change) {
    if (!(change.after() instanceof JsonRow row) || !SCHEMES.contains(change.version().scheme())) {
      return;
    }
    String table = names.get(change.table());
    Seen seen = tables.get(table);
    JsonSlice schema = row.connectSchema();
    if (seen != null && schema == null && !seen.masked.isEmpty() && !seen.columns.haveTypes()) {
      notePlainValues(seen, row, change);
    }
    // A partial row's names are not all of its table's.
    Object shownBy =
        schema != null ? schema : change.missingColumns().isEmpty() ? row.json().names() : null;
    if (seen != null && shownBy != null && shownBy == seen.shownBy) {
      return;
    }
    if (seen != null && schema == null && seen.columns.areNamesOf(row.json(), change)) {
      tables.put(table, new Seen(seen.columns, seen.masked, seen.since, shownBy));
      return;
    }
    if (seen == null ? tables.size() == MAX_TABLES : isBefore(change.version(), seen.since)) {
      return;
    }
    Columns now = schema == null ? Columns.ofNames(row.json(), change) : Columns.ofSchema(schema);
    Set<String> masked = MaskedColumns.in(List.of(change));
    if (seen != null && schema == null) {
      // Earlier rows have shown these columns' values.
      masked.removeIf(
          name ->
              !MaskedColumns.hasValue(change, name)
                  && seen.columns.byName().containsKey(name)
                  && !seen.masked.contains(name));
    }
    if (seen != null && now.equals(seen.columns) && masked.equals(seen.masked)) {
      tables.put(table, new Seen(now, masked, seen.since, shownBy));
      return;
    }
    // A snapshot sends every row again.
    if (seen != null && change.operation() != Operation.SNAPSHOT) {
      report(change, now.effectsSince(seen.columns));
    }
    tables.put(table, new Seen(now, masked, change.version(), shownBy));
    state = null;
  }

  /** With no schema, a column counts as masked until some row shows a plain value in it. */
  private void notePlainValues(Seen seen, JsonRow row, Change change) {
    if (seen.masked.removeIf(
        name ->
            MaskedColumns.isPlain(row.json().get(name))
                || change.missingColumns().contains(name))) {
      state = null;
    }
  }

  private void report(Change change, List<String> effects) {
    if (!effects.isEmpty()) {
      notices.addFromStream(
          change.table(),
          change.sourceTime(),
          String.join(" ", effects)
              + " The log has no record of what that did to older rows, so each stays as it was in"
              + " the copies until it changes, or until cdcsink backfill or a snapshot sends the table again.");
    }
  }

  /** Takes a table's columns, and the version since which it has had them. */
  public interface Visitor {
    void visit(String table, Set<String> columns, Version since);
  }

  public void forEachTable(Visitor visitor) {
    tables.forEach((name, seen) -> visitor.visit(name, seen.columns.byName().keySet(), seen.since));
  }

  /** By the tables' full names. Once an epoch is declared, their versions may be an older log's. */
  public Map<String, StreamedTable.Shown> shown(@Nullable Instant epoch) {
    Map<String, StreamedTable.Shown> shown = new LinkedHashMap<>();
    tables.forEach(
        (name, seen) ->
            shown.put(
                name,
                new StreamedTable.Shown(
                    seen.columns.byName().keySet(),
                    Set.copyOf(seen.masked),
                    seen.columns.haveTypes(),
                    epoch == null ? seen.since : null,
                    List.of(),
                    seen.columns.types(),
                    ColumnWatch::typesOf)));
    return shown;
  }

  /** The types of a row's columns as a checkpoint would list them; empty if it has no schema. */
  private static Map<String, String> typesOf(Row row) {
    JsonSlice schema = row instanceof JsonRow json ? json.connectSchema() : null;
    return schema == null ? Map.of() : Columns.ofSchema(schema).types();
  }

  /** Null if no table is watched. */
  public @Nullable String state() {
    if (state == null && !tables.isEmpty()) {
      Map<String, Object> stored = new LinkedHashMap<>();
      int room = MAX_STATE_LENGTH;
      for (var table : tables.entrySet()) {
        Map<String, String> columns = new LinkedHashMap<>();
        table.getValue().columns.byName().forEach((name, c) -> columns.put(name, c.toStored()));
        List<Object> entry = new ArrayList<>(List.of(table.getValue().since.encode(), columns));
        if (!table.getValue().masked.isEmpty()) {
          entry.add(List.copyOf(table.getValue().masked));
        }
        room -= table.getKey().length() + Json.of(entry).text().length();
        if (room < 0) {
          break;
        }
        stored.put(table.getKey(), entry);
      }
      state = "{\"format\":" + FORMAT + ",\"tables\":" + Json.of(stored).text() + "}";
    }
    return state;
  }

  private void restore(String text) {
    try {
      JsonSlice json = StoredJson.parse(text, FORMAT, "The checkpoint's list of columns");
      StoredJson.member(json, "tables").byName().forEach(this::restore);
    } catch (BadChangeException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new SetupException(
          "The checkpoint's list of columns is damaged. Reset the checkpoint:\n  cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes",
          e);
    }
  }

  private void restore(String table, JsonSlice entry) {
    List<JsonSlice> parts = entry.values();
    Map<String, Columns.Column> columns = new LinkedHashMap<>();
    parts.get(1).byName().forEach((name, c) -> columns.put(name, Columns.Column.parse(c.text())));
    Set<String> masked = new TreeSet<>();
    if (parts.size() > 2) {
      parts.get(2).values().forEach(name -> masked.add(name.text()));
    }
    tables.put(
        table, new Seen(new Columns(columns), masked, Version.decode(parts.get(0).text()), null));
  }
}
