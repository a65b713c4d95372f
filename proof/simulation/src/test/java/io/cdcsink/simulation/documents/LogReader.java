package io.cdcsink.simulation.documents;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.SourceRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import reactor.core.publisher.Mono;

/**
 * One instance's member of the group. It reads a lost partition for a while before it finds out.
 */
final class LogReader implements SourceReader {
  private final Cluster cluster;
  private final Pod pod;
  private final Assignments assignments;
  private final TreeMap<Integer, Integer> positions = new TreeMap<>();
  private boolean isClosed;

  LogReader(Cluster cluster, Pod pod, Assignments assignments) {
    this.cluster = cluster;
    this.pod = pod;
    this.assignments = assignments;
  }

  private static String name(int partition) {
    return "log-" + partition;
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    int wait =
        readable().isEmpty()
            ? cluster.chance.between(50, 400)
            : cluster.chance.between(0, cluster.readTime);
    return Mono.delay(Duration.ofMillis(wait), pod.host)
        .flatMap(tick -> isClosed ? Mono.never() : fetch());
  }

  private List<Integer> readable() {
    return positions.keySet().stream()
        .filter(p -> positions.get(p) < cluster.tables.log.get(p).size())
        .toList();
  }

  private Mono<List<Page>> fetch() {
    for (int partition : List.copyOf(positions.keySet())) {
      if (!pod.equals(cluster.owners[partition]) && cluster.chance.percent(30)) {
        positions.remove(partition);
        assignments.lose(Set.of(name(partition)));
      }
    }
    List<Integer> gained =
        IntStream.range(0, Tables.PARTITIONS)
            .filter(p -> pod.equals(cluster.owners[p]) && !positions.containsKey(p))
            .boxed()
            .toList();
    if (!gained.isEmpty()) {
      return assignments
          .assign(
              gained.stream()
                  .map(p -> new Partition(name(p), "", cluster.checkpoints.get(name(p)), 0))
                  .toList())
          .map(
              starts ->
                  gained.stream()
                      .map(p -> start(p, starts.getOrDefault(name(p), Position.at(0))))
                      .toList());
    } else if (readable().isEmpty()) {
      return Mono.just(List.of());
    }
    int partition = cluster.chance.oneOf(readable());
    List<SourceRecord> records = cluster.tables.log.get(partition);
    int from = positions.get(partition);
    int to = Math.min(records.size(), from + cluster.chance.between(1, 5));
    positions.put(partition, to);
    return Mono.just(
        List.of(
            new Page(name(partition), List.copyOf(records.subList(from, to)), Position.at(to))));
  }

  private Page start(int partition, Position position) {
    cluster.simulation.note(() -> pod + " starts " + name(partition) + " at " + position.offset());
    positions.put(partition, (int) position.offset());
    return new Page(name(partition), List.of(), position);
  }

  @Override
  public Mono<Void> commit(Map<String, Checkpoint> checkpoints) {
    return Mono.fromRunnable(
        () ->
            positions.keySet().stream()
                .filter(p -> pod.equals(cluster.owners[p]) && checkpoints.containsKey(name(p)))
                .forEach(p -> cluster.checkpoints.put(name(p), checkpoints.get(name(p)))));
  }

  @Override
  public Map<String, Long> endOffsets() {
    Map<String, Long> ends = new HashMap<>();
    IntStream.range(0, Tables.PARTITIONS)
        .forEach(p -> ends.put(name(p), (long) cluster.tables.log.get(p).size()));
    return ends;
  }

  @Override
  public Mono<Void> close() {
    isClosed = true;
    return Mono.empty();
  }
}
