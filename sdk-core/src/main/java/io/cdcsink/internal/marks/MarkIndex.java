package io.cdcsink.internal.marks;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Json;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.source.Partition;
import io.cdcsink.source.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Finds one sink's marks by their partitions' names, for when a source has lost the checkpoints
 * that refer to them. Kafka drops a group's offsets with their topic, and when they expire.
 */
public record MarkIndex(MarkStore store, Source source) {
  private static final int FORMAT = 1;

  private record Entry(String logId, PartitionMark mark) {}

  /** Stores which log each partition is, and the name of its mark. */
  public Mono<Void> write(List<MarkRecovery.Start> starts, List<PartitionMark> marks) {
    Map<String, String> entries = new TreeMap<>();
    for (int i = 0; i < starts.size(); i++) {
      Partition partition = starts.get(i).partition();
      if (source.keepsCheckpoints() && partition.isReplayable() && !partition.logId().isEmpty()) {
        Map<String, Object> entry =
            Map.of("format", FORMAT, "logId", partition.logId(), "mark", marks.get(i).reference());
        entries.put(nameOf(partition.name()), Json.of(new TreeMap<>(entry)).text());
      }
    }
    return entries.isEmpty() ? Mono.empty() : store.marks().write(entries);
  }

  /**
   * The log and the marked position of the partitions that the sink knows; -1 if it has no
   * position.
   */
  public Mono<Map<String, Checkpoint>> read(Set<String> partitions) {
    return store
        .marks()
        .read(partitions.stream().map(this::nameOf).collect(toSet()))
        .map(
            parts -> {
              Map<String, Entry> entries = new HashMap<>();
              for (Map<String, String> part : parts) {
                partitions.forEach(
                    p -> entries.computeIfAbsent(p, n -> parse(part.get(nameOf(n)))));
              }
              return entries;
            })
        .flatMap(this::withPositions);
  }

  private Mono<Map<String, Checkpoint>> withPositions(Map<String, Entry> entries) {
    return store
        .read(entries.values().stream().map(Entry::mark).toList())
        .map(
            storedMarks -> {
              Map<String, Checkpoint> found = new HashMap<>();
              entries.forEach(
                  (partition, entry) -> {
                    Mark mark = entry.mark.lowestIn(storedMarks.parts());
                    var position = Position.at(mark == null ? -1 : mark.offset());
                    found.put(partition, new Checkpoint(position, entry.logId, Map.of(), Set.of()));
                  });
              return found;
            });
  }

  /** With the source's name, so that another Kafka group starts afresh. */
  private String nameOf(String partition) {
    return store.pipeline() + "/" + source.name() + "/" + partition + "/log";
  }

  /** A damaged entry counts as none, as a damaged mark does. */
  private @Nullable Entry parse(@Nullable String text) {
    if (text == null) {
      return null;
    }
    try {
      JsonSlice json = StoredJson.parse(text, FORMAT, "A mark in the destination");
      return new Entry(
          StoredJson.text(json, "logId"),
          new PartitionMark(store.pipeline(), StoredJson.text(json, "mark"), ""));
    } catch (BadChangeException | IllegalArgumentException damaged) {
      return null;
    }
  }
}
