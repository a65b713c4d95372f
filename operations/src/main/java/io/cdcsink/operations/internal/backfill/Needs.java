package io.cdcsink.operations.internal.backfill;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.tools.Stops;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;

/**
 * Why the pipeline would stop, or would read its log again, if it were started now.
 *
 * @param checkpoints as the pipeline keeps them, or as its sinks remember them
 * @param gaps the partitions that lack changes which the pipeline has not read
 * @param lost the sinks that have lost rows
 * @param changed the sinks that were added, or whose tables or settings have changed
 */
public record Needs(
    Map<String, Checkpoint> checkpoints, Set<String> gaps, Set<String> lost, Set<String> changed) {
  /** A pipeline that runs has no gap, and mends or reports its own losses. */
  public static Needs of(SourceSession session) {
    Map<String, Checkpoint> checkpoints = new TreeMap<>(session.checkpoints());
    Stops stops = session.pipeline().stops();
    SourceCheckpoints source = session.source();
    boolean isRunning = session.isRunning();
    Set<String> changed = new TreeSet<>();
    Set<String> lost = new TreeSet<>();
    for (OpenCopy copy : session.copies()) {
      if (stops.isAdded(checkpoints.values(), copy.view())
          || !stops.changedTables(checkpoints.values(), copy.view()).isEmpty()) {
        changed.add(copy.name());
        if (isRunning
            && (!(source instanceof SourceLog)
                || stops.isRewrittenInPlace(checkpoints.values(), copy.view()))) {
          throw new SetupException(
              ("The pipeline is running with older settings for sink %s, and would leave its rows wrong or"
                      + " missing behind the backfill. Stop the pipeline first.")
                  .formatted(copy.name()));
        }
      } else if (!isRunning && copy.withMarks(marks -> marks.findLoss(checkpoints)).orElse(false)) {
        lost.add(copy.name());
      }
    }
    if (isRunning || source == null) {
      return new Needs(checkpoints, Set.of(), lost, changed);
    }
    Map<String, Checkpoint> known = remembered(session, checkpoints);
    known.putAll(checkpoints);
    Set<String> gaps = new TreeSet<>(source.gaps(known));
    gaps.forEach(partition -> checkpoints.put(partition, requireNonNull(known.get(partition))));
    return new Needs(checkpoints, gaps, lost, changed);
  }

  /** Kafka drops a group's offsets with their topic, and when they expire. */
  private static Map<String, Checkpoint> remembered(
      SourceSession session, Map<String, Checkpoint> checkpoints) {
    Map<String, Checkpoint> remembered = new HashMap<>();
    if (session.pipeline().checkpointStore() == null
        && session.pipeline().source().keepsCheckpoints()) {
      Set<String> without =
          Logs.extents(session.source()).stream()
              .map(SourceLog.Extent::partition)
              .filter(partition -> !checkpoints.containsKey(partition))
              .collect(toSet());
      for (OpenCopy copy : without.isEmpty() ? List.<OpenCopy>of() : session.copies()) {
        copy.withMarks(marks -> marks.lastKnown(without))
            .orElse(Map.of())
            .forEach(
                (partition, checkpoint) ->
                    remembered.merge(
                        partition,
                        checkpoint,
                        BinaryOperator.minBy(
                            Comparator.comparingLong(each -> each.position().offset()))));
      }
    }
    return remembered;
  }

  /** Whether the sink may hold rows whose deletes it will never get. */
  public boolean hasMissedDeletes(OpenCopy copy) {
    return !gaps.isEmpty() || lost.contains(copy.name());
  }

  /** Work that began with other needs has not met these. */
  public String summary() {
    return List.of(gaps, lost, changed).toString();
  }
}
