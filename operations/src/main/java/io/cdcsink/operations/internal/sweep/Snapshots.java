package io.cdcsink.operations.internal.sweep;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The complete snapshots in a log, as Debezium's markers show them. */
public final class Snapshots {
  /**
   * Those in which a snapshot's rows share a version, unless its position is 0, as Flink CDC's is.
   */
  private static final Set<String> SCHEMES = Set.of("pg", "binlog", "mssql", "scn");

  private final Map<Table, Map<Version, Long>> rows = new LinkedHashMap<>();
  private final Set<List<Object>> endedTables = new HashSet<>();
  private final Set<Version> ended = new HashSet<>();
  private long seen;

  /** All the rows of a snapshot have one version. */
  public record Snapshot(Version version, long rows) {}

  void see(Change change) {
    if (change.operation() != Operation.SNAPSHOT
        || !SCHEMES.contains(change.version().scheme())
        || change.version().parts()[0] == 0) {
      return;
    }
    String marker = markerOf(change.metadata());
    if (marker.equals("incremental")) {
      return;
    }
    seen++;
    if (marker.startsWith("last")) {
      endedTables.add(List.of(change.table(), change.version()));
    }
    if (marker.equals("last")) {
      ended.add(change.version());
    }
    if (!marker.isEmpty()) {
      rows.computeIfAbsent(change.table(), table -> new HashMap<>())
          .merge(change.version(), 1L, Long::sum);
    }
  }

  private static String markerOf(Row envelope) {
    Object marker =
        envelope.get("source") instanceof Map<?, ?> source ? source.get("snapshot") : null;
    for (String field : List.of("snapshot", "__source_snapshot", "__snapshot")) {
      marker = marker == null ? envelope.get(field) : marker;
    }
    return Objects.toString(marker, "").toLowerCase(Locale.ROOT);
  }

  /** How many snapshot rows have been seen. */
  long seen() {
    return seen;
  }

  /** By table, the newest snapshot whose end is in the log. */
  Map<Table, Snapshot> newestComplete() {
    Map<Table, Snapshot> newest = new LinkedHashMap<>();
    rows.forEach(
        (table, counts) ->
            counts.keySet().stream()
                .filter(version -> isComplete(table, version))
                .max(Comparator.comparing(Version::encode))
                .ifPresent(
                    version ->
                        newest.put(
                            table, new Snapshot(version, counts.getOrDefault(version, 0L)))));
    return newest;
  }

  private boolean isComplete(Table table, Version version) {
    return ended.contains(version) || endedTables.contains(List.of(table, version));
  }

  /** The tables whose newest snapshot has no end in the log. */
  List<Table> cutShort() {
    return rows.entrySet().stream()
        .filter(
            each ->
                !isComplete(
                    each.getKey(),
                    Collections.max(
                        each.getValue().keySet(), Comparator.comparing(Version::encode))))
        .map(Map.Entry::getKey)
        .toList();
  }
}
