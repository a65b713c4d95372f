package io.cdcsink.source;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.CdcException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A source's log as operators' tools see it. Reading it joins no group and moves no checkpoint.
 * Every method may block, and fails with a {@link CdcException}. For one thread.
 */
public interface SourceLog extends SourceCheckpoints {

  /**
   * The part of a partition that is there now.
   *
   * @param logId as in {@link Partition}
   * @param end the offset after its last record
   * @param whole false if its oldest records are gone
   */
  record Extent(String partition, String logId, long first, long end, boolean whole) {}

  /** One for each partition. */
  List<Extent> extents();

  /** Where each partition's records from this time on begin; null if the log keeps no times. */
  default @Nullable Map<String, Long> offsetsAt(Instant time) {
    return null;
  }

  /**
   * Reads the partitions that both maps name, from one offset up to the other, for as long as
   * {@code wantsMore} accepts the pages.
   */
  void read(Map<String, Long> from, Map<String, Long> to, Predicate<Page> wantsMore);

  @Override
  default Map<String, Position> beginnings(Map<String, Checkpoint> current) {
    Map<String, Position> firsts = new LinkedHashMap<>();
    extents().forEach(extent -> firsts.put(extent.partition(), Position.at(extent.first())));
    return firsts;
  }

  @Override
  default Map<String, Position> ends(Map<String, Checkpoint> current) {
    Map<String, Position> ends = new LinkedHashMap<>();
    extents().forEach(extent -> ends.put(extent.partition(), Position.at(extent.end())));
    return ends;
  }

  @Override
  default Set<String> gaps(Map<String, Checkpoint> current) {
    Set<String> gaps = new TreeSet<>();
    for (Extent extent : extents()) {
      Checkpoint checkpoint = current.get(extent.partition());
      long offset = checkpoint == null ? -1 : checkpoint.position().offset();
      if ((checkpoint != null && checkpoint.isOfAnotherLogThan(extent.logId()))
          || (offset >= 0
              && ((!extent.whole() && offset < extent.first()) || offset > extent.end()))) {
        gaps.add(extent.partition());
      }
    }
    return gaps;
  }
}
