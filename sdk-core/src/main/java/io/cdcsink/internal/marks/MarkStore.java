package io.cdcsink.internal.marks;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Table;
import io.cdcsink.internal.marks.MarkRound.Finding;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Sink;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** One sink's {@link Marks}, by partition. */
public record MarkStore(String pipeline, Sink sink, Marks marks, Predicate<Table> takes) {

  /** The destination's marks, and the generation that the destination had before they were read. */
  record StoredMarks(String generation, List<Map<String, String>> parts) {}

  /**
   * Whether the sink acts on each change and keeps no rows that can be read back. Such a sink would
   * take a backfill's rows for new changes.
   */
  public static boolean isOnceOnly(Sink sink) {
    return sink.wantsEveryChange() && sink.copy() == null;
  }

  /** A cache that has lost everything is still "absent or current". */
  boolean expires() {
    Copy copy = sink.copy();
    return copy != null && copy.expires();
  }

  /** How the reading differs from what this owner last stored for the partition. */
  Finding compare(PartitionMark partition, Mark expected, StoredMarks storedMarks) {
    Mark stored = partition.lowestIn(storedMarks.parts);
    if (stored == null) {
      return expires() ? Finding.INTACT : Finding.LOST;
    } else if (stored.offset() < expected.offset()) {
      return Finding.LOST;
    }
    return partition.hasOtherWriterIn(storedMarks.parts) ? Finding.CONTESTED : Finding.INTACT;
  }

  Mono<StoredMarks> read(Collection<PartitionMark> partitions) {
    Mono<List<Map<String, String>>> parts =
        Mono.defer(
            () -> partitions.isEmpty() ? Mono.just(List.of()) : marks.read(names(partitions)));
    return Mono.defer(marks::generation).zipWhen(generation -> parts, StoredMarks::new).single();
  }

  Mono<Void> write(Map<PartitionMark, Mark> next, Function<PartitionMark, String> name) {
    return Mono.defer(
        () ->
            next.isEmpty()
                ? Mono.empty()
                : marks.write(
                    next.entrySet().stream()
                        .collect(
                            toMap(
                                e -> name.apply(e.getKey()),
                                e -> e.getValue().toJson(e.getKey().writer)))));
  }

  public Mono<Void> remove(Collection<PartitionMark> partitions) {
    return Mono.defer(() -> partitions.isEmpty() ? Mono.empty() : marks.remove(names(partitions)));
  }

  private static Set<String> names(Collection<PartitionMark> partitions) {
    return partitions.stream()
        .flatMap(p -> Stream.of(p.claimName(), p.proofName()))
        .collect(toSet());
  }

  public BackfillMarks backfills() {
    return new BackfillMarks(pipeline, sink.name(), marks);
  }
}
