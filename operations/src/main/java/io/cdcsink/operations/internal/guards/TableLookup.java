package io.cdcsink.operations.internal.guards;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's whole name and its key's columns, which an operator should not have to spell out. */
public record TableLookup(Table table, List<String> keyColumns) {
  private static final long GLANCE_RECORDS = 1_000;
  private static final int TABLES_SHOWN = 20;
  private static final Pattern PART =
      Pattern.compile("((?:\\\\.|[^\\\\:])*+)(?::|$)", Pattern.DOTALL);

  /**
   * Looks in the log. A table of which that has nothing is named as origin.database.schema.table.
   */
  public static TableLookup find(PipelineView pipeline, @Nullable SourceLog log, String name) {
    Map<Table, TableLookup> found = new HashMap<>();
    Set<String> others = new TreeSet<>();
    if (log != null) {
      List<SourceLog.Extent> extents = log.extents();
      Map<String, Long> firsts = Logs.offsets(extents, SourceLog.Extent::first);
      log.read(
          firsts,
          Logs.offsets(extents, e -> Math.min(e.end(), e.first() + GLANCE_RECORDS)),
          looker(pipeline, name, found, others).or(page -> true));
      if (found.isEmpty()) {
        log.read(
            firsts,
            Logs.offsets(extents, SourceLog.Extent::end),
            looker(pipeline, name, found, others));
      }
    } else if (pipeline.hasDatabase()) {
      try (SourceTables database = Logs.openDatabase(pipeline)) {
        for (Table table : database.tables()) {
          if (table.isCalled(name)) {
            List<String> key =
                database.table(table).read(null, 1, 1).rows().stream()
                    .flatMap(row -> row.key().columns().columns().stream())
                    .toList();
            found.put(table, new TableLookup(table, key));
          } else if (others.size() < TABLES_SHOWN) {
            others.add(table.toString());
          }
        }
      }
    }
    if (found.size() > 1) {
      throw new IllegalArgumentException(
          "Several tables are called %s: %s".formatted(name, found.keySet()));
    }
    if (found.isEmpty() && !others.isEmpty() && name.split("\\.", 4).length < 4) {
      throw new IllegalArgumentException(
          "The log has no row of %s, only of %s. Name a table that it no longer has as origin.database.schema.table"
              .formatted(name, others));
    }
    return found.values().stream().findAny().orElseGet(() -> named(pipeline, name));
  }

  /** Takes pages for as long as it has found nothing. */
  private static Predicate<Page> looker(
      PipelineView pipeline, String name, Map<Table, TableLookup> found, Set<String> others) {
    var decoder = pipeline.decoder();
    return page -> {
      decoder.decode(
          page,
          decoded -> {
            for (Change change : decoded.changes()) {
              Table table = change.table();
              if (table.isCalled(name) && !change.key().isNone()) {
                found.put(
                    table, new TableLookup(table, List.copyOf(change.key().columns().columns())));
              } else if (!change.key().isNone() && others.size() < TABLES_SHOWN) {
                others.add(table.toString());
              }
            }
          });
      return found.isEmpty();
    };
  }

  private static TableLookup named(PipelineView pipeline, String name) {
    List<String> parts = new ArrayList<>(List.of(name.split("\\.", 4)));
    parts.addAll(0, Collections.nCopies(4 - parts.size(), ""));
    var table = FullNames.fromParts(parts);
    return new TableLookup(table, pipeline.declaredKey(table));
  }

  /** The key with this {@link Key#id() id}. */
  public Key key(String id) {
    if (keyColumns.size() < 2) {
      return keyColumns.isEmpty() ? Key.ofText(id) : Key.of(keyColumns.get(0), id);
    }
    Iterator<String> parts =
        PART.matcher(id)
            .results()
            .map(part -> part.group(1).replaceAll("(?s)\\\\(.)", "$1"))
            .iterator();
    Row columns = Row.empty();
    for (String column : keyColumns) {
      columns = columns.with(column, parts.hasNext() ? parts.next() : "");
    }
    Key key = Key.of(columns);
    if (!key.id().equals(id)) {
      throw new IllegalArgumentException(
          "A key of %s is written as %s".formatted(table, String.join(":", keyColumns)));
    }
    return key;
  }
}
