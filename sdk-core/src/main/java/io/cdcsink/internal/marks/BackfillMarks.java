package io.cdcsink.internal.marks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.sink.Marks;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import reactor.core.publisher.Mono;

/**
 * What backfills leave among one sink's marks, for later runs and tools. Marks share the fate of
 * the rows, so a destination that goes back forgets the backfills that it has lost.
 */
public record BackfillMarks(String pipeline, String sink, Marks marks) {
  private static final int FORMAT = 1;

  /**
   * The tables of which the sink holds rows that were read from the source database. Each has the
   * source time at which its last whole backfill began, or else {@link Instant#EPOCH}.
   */
  public Mono<Map<Table, Instant>> tables() {
    return read(Set.of("tables"))
        .map(
            found -> {
              Map<Table, Instant> tables = new HashMap<>();
              for (JsonSlice entry : found.getOrDefault("tables", JsonSlice.parse("[]")).values()) {
                List<String> parts = entry.value(0).values().stream().map(JsonSlice::text).toList();
                tables.put(FullNames.fromParts(parts), Instant.parse(entry.value(1).text()));
              }
              return tables;
            });
  }

  /** Adds to {@link #tables()}. No time goes back. */
  public Mono<Void> addTables(Collection<Table> filled, Instant time) {
    return tables()
        .flatMap(
            tables -> {
              filled.forEach(
                  table -> tables.merge(table, time, BinaryOperator.maxBy(Instant::compareTo)));
              return write(
                  Map.of(
                      "tables",
                      tables.entrySet().stream()
                          .map(
                              entry ->
                                  List.of(
                                      FullNames.parts(entry.getKey()), entry.getValue().toString()))
                          .toList()));
            });
  }

  /**
   * By partition, the checkpoints from which a changed pipeline can go on. A backfill leaves them
   * here while the pipeline still runs with its old settings, and so owns the real checkpoints.
   */
  public Mono<Map<String, Checkpoint>> checkpoints(Set<String> partitions) {
    return read(partitions.stream().map(BackfillMarks::checkpointOf).collect(toSet()))
        .map(
            found -> {
              Map<String, Checkpoint> checkpoints = new HashMap<>();
              for (String partition : partitions) {
                JsonSlice stored = found.get(checkpointOf(partition));
                if (stored != null) {
                  checkpoints.put(
                      partition,
                      Checkpoint.fromJson(stored.text(), "that a backfill left in sink " + sink));
                }
              }
              return checkpoints;
            });
  }

  public Mono<Void> leaveCheckpoints(Map<String, Checkpoint> checkpoints) {
    return write(
        checkpoints.entrySet().stream()
            .collect(toMap(e -> checkpointOf(e.getKey()), e -> e.getValue().toJson())));
  }

  private static String checkpointOf(String partition) {
    return "checkpoint/" + partition;
  }

  /** A value counts only if every part of the destination has it. */
  private Mono<Map<String, JsonSlice>> read(Set<String> keys) {
    return Mono.defer(() -> marks.read(keys.stream().map(this::nameOf).collect(toSet())))
        .map(
            parts -> {
              Map<String, JsonSlice> values = new HashMap<>();
              for (String key : keys) {
                if (!parts.isEmpty()
                    && parts.stream().allMatch(part -> part.containsKey(nameOf(key)))) {
                  String text = requireNonNull(parts.get(0).get(nameOf(key)));
                  values.put(
                      key,
                      StoredJson.member(
                          StoredJson.parse(text, FORMAT, "A backfill's mark"), "value"));
                }
              }
              return values;
            });
  }

  private Mono<Void> write(Map<String, ?> values) {
    Map<String, String> texts = new HashMap<>();
    values.forEach(
        (key, value) ->
            texts.put(
                nameOf(key),
                Json.of(new TreeMap<>(Map.of("format", FORMAT, "value", value))).text()));
    return Mono.defer(() -> marks.write(texts));
  }

  /** The ending tells {@link Marks#read} that the mark may never have been written. */
  private String nameOf(String key) {
    return pipeline + "/" + sink + "/backfill/" + key + "/log";
  }
}
