package io.cdcsink.iceberg.internal.copy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Operation;
import io.cdcsink.failure.SetupException;
import io.cdcsink.iceberg.internal.catalog.DataFiles;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.iceberg.internal.column.Fields;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import io.cdcsink.iceberg.internal.copy.CurrentRow.Entry;
import io.cdcsink.iceberg.internal.marks.CommitId;
import java.io.Closeable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** Builds a {@link KeyIndex} for each history that is asked about, and keeps it up to date. */
public final class HistoryIndexes implements Closeable {
  private final Warehouse warehouse;
  private final Map<String, Indexed> byTarget = new ConcurrentHashMap<>();

  private record Indexed(KeyIndex index, CommitId state, Set<String> files) {}

  public HistoryIndexes(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** The index as it was last brought up to date. */
  KeyIndex known(String target) {
    Indexed indexed = byTarget.get(target);
    return indexed == null ? current(target) : indexed.index;
  }

  KeyIndex current(String target) {
    Table table = warehouse.find(target);
    CommitId state = table == null ? new CommitId("", 0, 0) : CommitId.of(table);
    Indexed old = byTarget.get(target);
    if (old != null && old.state.equals(state)) {
      return old.index;
    }
    Map<String, DataFile> files = table == null ? Map.of() : filesOf(table);
    boolean onlyGrew = old != null && files.keySet().containsAll(old.files);
    if (old != null && !onlyGrew) {
      old.index.close();
    }
    KeyIndex index =
        old != null && onlyGrew
            ? old.index
            : new KeyIndex(files.values().stream().mapToLong(DataFile::recordCount).sum());
    byTarget.remove(target);
    try {
      for (DataFile file : files.values()) {
        if (old == null || !onlyGrew || !old.files.contains(file.location())) {
          add(requireNonNull(table), file, index);
        }
      }
    } catch (RuntimeException e) {
      index.close();
      throw e;
    }
    byTarget.put(target, new Indexed(index, state, Set.copyOf(files.keySet())));
    return index;
  }

  private Map<String, DataFile> filesOf(Table table) {
    Map<String, DataFile> files = new HashMap<>();
    DataFiles.forEach(
        warehouse,
        table,
        Expressions.alwaysTrue(),
        task -> {
          if (!task.deletes().isEmpty()) {
            throw new SetupException(
                "%s has delete files, which the sink cannot read. Have your engine rewrite its data files first."
                    .formatted(table.name()));
          }
          files.put(task.file().location(), task.file());
        });
    return files;
  }

  private static void add(Table table, DataFile file, KeyIndex index) {
    Schema schema = table.schema();
    List<@Nullable String> columns = new ArrayList<>();
    schema.columns().forEach(field -> columns.add(Fields.columnOf(field.name())));
    int[] own = HistoryColumns.indexesIn(schema);
    DataFiles.read(
        table,
        file,
        schema,
        Expressions.alwaysTrue(),
        row -> {
          Operation operation = HistoryColumns.operationOf(row.get(own[0], String.class));
          Map<String, Long> hashes = new HashMap<>();
          for (int i = 0; operation.isUpsert() && i < columns.size(); i++) {
            Object value = row.get(i, Object.class);
            String column = columns.get(i);
            if (column != null && value != null) {
              hashes.merge(column, Digest.of(value), Long::sum);
            }
          }
          Long time = row.get(own[4], Long.class);
          List<?> set = row.get(own[6], List.class);
          var entry =
              new Entry(
                  row.get(own[1], String.class),
                  row.get(own[2], String.class),
                  row.get(own[3], Long.class),
                  time == null ? null : Instant.EPOCH.plus(time, ChronoUnit.MICROS),
                  operation.isUpsert(),
                  hashes,
                  set == null
                      ? null
                      : set.stream()
                          .map(field -> requireNonNullElse(Fields.columnOf(field.toString()), ""))
                          .collect(Collectors.toSet()));
          if (operation == Operation.TRUNCATE) {
            index.addTruncate(entry);
          } else {
            index.add(entry);
          }
        });
  }

  @Override
  public void close() {
    byTarget.values().forEach(indexed -> indexed.index.close());
  }
}
