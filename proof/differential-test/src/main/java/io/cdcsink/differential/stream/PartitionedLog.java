package io.cdcsink.differential.stream;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Json;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.differential.schema.Chance;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.SourceRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Utils;
import reactor.core.publisher.Mono;

/** Topics in memory, split into partitions by key as Kafka's producer splits them. */
final class PartitionedLog {
  private final int partitionsPerTopic;
  private final Map<String, List<SourceRecord>> partitions = new TreeMap<>();
  private final Map<String, Checkpoint> checkpoints = new ConcurrentHashMap<>();
  private int keyless;

  PartitionedLog(int partitionsPerTopic) {
    this.partitionsPerTopic = partitionsPerTopic;
  }

  synchronized void append(SourceRecord record) {
    byte[] key = record.key();
    int hash = key == null ? keyless++ : Utils.toPositive(Utils.murmur2(key));
    List<SourceRecord> partition =
        partitions.computeIfAbsent(
            record.topic() + "-" + hash % partitionsPerTopic, name -> new ArrayList<>());
    partition.add(record.atOffset(partition.size()));
  }

  /** A source that ends after this share of each partition, and reads them in a random order. */
  synchronized Source source(int percent, boolean keepsCheckpoints, Chance chance) {
    Map<String, List<SourceRecord>> share = new TreeMap<>();
    partitions.forEach(
        (name, records) ->
            share.put(name, List.copyOf(records.subList(0, records.size() * percent / 100))));
    return assignments -> new Reader(assignments, share, keepsCheckpoints, chance);
  }

  /** What {@code checkpoints accept} does for settings that have changed. */
  void acceptChangedSettings() {
    checkpoints.replaceAll((name, checkpoint) -> checkpoint.withDigests(Json.parse("null")));
  }

  private final class Reader implements SourceReader {
    private final Assignments assignments;
    private final Map<String, List<SourceRecord>> records;
    private final boolean keepsCheckpoints;
    private final Chance chance;
    private final Map<String, Position> positions = new ConcurrentHashMap<>();
    private boolean assigned;

    Reader(
        Assignments assignments,
        Map<String, List<SourceRecord>> records,
        boolean keepsCheckpoints,
        Chance chance) {
      this.assignments = assignments;
      this.records = records;
      this.keepsCheckpoints = keepsCheckpoints;
      this.chance = chance;
    }

    @Override
    public Mono<List<Page>> read(Set<String> paused) {
      if (!assigned) {
        assigned = true;
        return assignments
            .assign(
                records.keySet().stream()
                    .map(name -> new Partition(name, "", checkpoints.get(name)))
                    .toList())
            .doOnNext(positions::putAll)
            .thenReturn(List.of());
      }
      List<String> unread =
          records.keySet().stream().filter(name -> offset(name) < all(name).size()).toList();
      if (unread.isEmpty()) {
        return Mono.empty();
      }
      String name = chance.oneOf(unread);
      if (paused.contains(name)) {
        return Mono.delay(Duration.ofMillis(5)).thenReturn(List.of());
      }
      int from = offset(name);
      int to = Math.min(all(name).size(), from + chance.between(1, 30));
      positions.put(name, Position.at(to));
      return Mono.just(List.of(new Page(name, all(name).subList(from, to), Position.at(to))));
    }

    private List<SourceRecord> all(String partition) {
      return requireNonNull(records.get(partition));
    }

    private int offset(String partition) {
      return (int) positions.getOrDefault(partition, Position.at(0)).offset();
    }

    @Override
    public Mono<Void> commit(Map<String, Checkpoint> finished) {
      return keepsCheckpoints
          ? Mono.fromRunnable(() -> checkpoints.putAll(finished))
          : Mono.empty();
    }
  }
}
