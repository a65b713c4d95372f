package io.cdcsink.testkit;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.SourceRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/**
 * A log in memory, with a partition for each topic. Like a Kafka group it keeps its checkpoints, so
 * a second run goes on where the first one stopped. Thread-safe; for one run at a time.
 */
public final class MemorySource implements Source {
  private final Map<String, List<SourceRecord>> log = new LinkedHashMap<>();
  private final Map<String, Checkpoint> checkpoints = new ConcurrentHashMap<>();
  private final AtomicLong recordsRead = new AtomicLong();
  private final AtomicBoolean rebalance = new AtomicBoolean();
  private volatile boolean ended;

  private MemorySource() {}

  /** A source that ends after these records. */
  public static MemorySource of(List<SourceRecord> records) {
    return unbounded().add(records).end();
  }

  /** A source that ends after these changes. */
  public static MemorySource of(TestChange... changes) {
    return unbounded().add(changes).end();
  }

  /** A source that waits for more until {@link #end()}. */
  public static MemorySource unbounded() {
    return new MemorySource();
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return new Reader(assignments);
  }

  /** Appends each change as a Debezium record. */
  public MemorySource add(TestChange... changes) {
    return add(Stream.of(changes).map(TestChange::toRecord).toList());
  }

  /** Appends each record to its topic's partition. */
  public synchronized MemorySource add(List<SourceRecord> records) {
    for (SourceRecord record : records) {
      List<SourceRecord> partition =
          log.computeIfAbsent(record.topic(), topic -> new ArrayList<>());
      partition.add(record.atOffset(partition.size()));
    }
    return this;
  }

  /** From now on a run ends once it has read everything. */
  public MemorySource end() {
    ended = true;
    return this;
  }

  /** Takes every partition from the running reader and gives it back, as a rebalance does. */
  public void rebalance() {
    rebalance.set(true);
  }

  /** How many records lie before the checkpoints, in all partitions. */
  public long committed() {
    return checkpoints.values().stream()
        .mapToLong(checkpoint -> checkpoint.position().offset())
        .sum();
  }

  /** How many records have been handed to runs. */
  public long recordsRead() {
    return recordsRead.get();
  }

  private synchronized Map<String, Long> ends() {
    Map<String, Long> ends = new LinkedHashMap<>();
    log.forEach((partition, records) -> ends.put(partition, (long) records.size()));
    return ends;
  }

  private synchronized List<SourceRecord> slice(String partition, long from, long to) {
    return List.copyOf(requireNonNull(log.get(partition)).subList((int) from, (int) to));
  }

  private final class Reader implements SourceReader {
    private static final int PAGE_RECORDS = 100;
    private static final Duration POLL = Duration.ofMillis(5);

    private final Assignments assignments;
    private final Map<String, Long> positions = new ConcurrentHashMap<>();

    Reader(Assignments assignments) {
      this.assignments = assignments;
    }

    @Override
    public Mono<List<Page>> read(Set<String> paused) {
      if (rebalance.getAndSet(false)) {
        Set<String> owned = Set.copyOf(positions.keySet());
        positions.clear();
        return assignments.revoke(owned).flatMap(this::commit).thenReturn(List.of());
      }
      boolean last = ended;
      Map<String, Long> ends = ends();
      if (!positions.keySet().containsAll(ends.keySet())) {
        return assign(ends.keySet().stream().filter(name -> !positions.containsKey(name)).toList());
      }
      if (last && positions.equals(ends)) {
        return Mono.empty();
      }
      // One partition at a time, in the order that they were made, so that one runs ahead.
      for (Map.Entry<String, Long> end : ends.entrySet()) {
        String partition = end.getKey();
        long from = requireNonNull(positions.get(partition));
        if (from < end.getValue() && !paused.contains(partition)) {
          long to = Math.min(end.getValue(), from + PAGE_RECORDS);
          positions.put(partition, to);
          recordsRead.addAndGet(to - from);
          return Mono.just(
              List.of(new Page(partition, slice(partition, from, to), Position.at(to))));
        }
      }
      return Mono.delay(POLL).thenReturn(List.of());
    }

    private Mono<List<Page>> assign(List<String> names) {
      return assignments
          .assign(
              names.stream()
                  .map(name -> new Partition(name, "", checkpoints.get(name), 0))
                  .toList())
          .doOnNext(
              starts ->
                  names.forEach(
                      name ->
                          positions.put(name, starts.getOrDefault(name, Position.at(0)).offset())))
          .thenReturn(List.of());
    }

    @Override
    public Mono<Void> commit(Map<String, Checkpoint> finished) {
      return Mono.fromRunnable(() -> checkpoints.putAll(finished));
    }

    @Override
    public Map<String, Long> endOffsets() {
      return ends();
    }
  }
}
