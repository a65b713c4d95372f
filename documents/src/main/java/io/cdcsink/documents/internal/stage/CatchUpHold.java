package io.cdcsink.documents.internal.stage;

import static java.util.Objects.requireNonNull;

import io.cdcsink.documents.internal.state.Facts;
import io.cdcsink.documents.internal.store.Store;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.FirstStage;
import io.cdcsink.internal.engine.plan.FirstStage.Progress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds rendering from the start of a run until the state has reached the log's end as of then. A
 * state that was lost or restored cannot always be told from a whole one, and would render older
 * rows than the sinks have under newer versions. The ends are kept in the state, so that every
 * instance waits for every partition.
 */
final class CatchUpHold {
  private static final long UNKNOWN_END = Long.MAX_VALUE;

  /** Longer than a killed instance keeps its partitions, and than a rolling deployment overlaps. */
  private static final long PARTIAL_MILLIS = 60_000;

  private final Store store;
  private volatile @Nullable Progress begunAt;
  private long partialSince = -1;

  CatchUpHold(Store store) {
    this.store = store;
  }

  /** Whether the hold must begin, or begin again. A file misses what other owners have read. */
  boolean isDue(Progress progress) {
    Progress begun = begunAt;
    return begun == null
        || (begun.assignment() != progress.assignment()
            && (!store.isShared() || knowsNoPartition(begun)));
  }

  private static boolean knowsNoPartition(Progress progress) {
    return progress.finished().isEmpty() && requireNonNull(progress.ends()).isEmpty();
  }

  /** A new term outranks every document of an earlier state. */
  static void begin(Facts facts, Progress progress, long now) {
    facts.term = Math.max(facts.term + 1, now);
    facts.awaited.clear();
    progress.finished().keySet().forEach(partition -> facts.awaited.put(partition, UNKNOWN_END));
    facts.awaited.putAll(requireNonNull(progress.ends()));
  }

  /** Call it once the transaction of {@link #begin} has committed. */
  void begun(Progress progress) {
    begunAt = progress;
  }

  /** Takes this instance's progress into the state, and says whether documents can be rendered. */
  boolean isOver(Facts facts, Progress progress) {
    if (progress.phase() == FirstStage.Phase.READ_ALL) {
      facts.awaited.clear();
    }
    facts.awaited.entrySet().removeIf(end -> hasReached(progress, end.getKey(), end.getValue()));
    return facts.awaited.isEmpty() && missing(progress).isEmpty();
  }

  private static boolean hasReached(Progress progress, String partition, long end) {
    Long finished = progress.finished().get(partition);
    return finished != null
        && (end == UNKNOWN_END ? progress.hasReachedPresent() : Math.max(0, finished) >= end);
  }

  private List<String> missing(Progress progress) {
    return store.isShared()
        ? List.of()
        : requireNonNull(progress.ends()).keySet().stream()
            .filter(p -> !progress.finished().containsKey(p))
            .sorted()
            .toList();
  }

  /** Throws a SetupException once it is clear that another instance has some of the partitions. */
  void refusePartialAssignment(Progress progress, long now) {
    List<String> missing = missing(progress);
    partialSince = missing.isEmpty() ? -1 : partialSince < 0 ? now : partialSince;
    if (!missing.isEmpty()
        && (now - partialSince >= PARTIAL_MILLIS
            || progress.phase() == FirstStage.Phase.READ_ALL)) {
      throw new SetupException(
          ("Another instance has %d of the partitions, such as %s, so %s would lack their rows. Run one"
                  + " instance, or keep the state in PostgreSQL (documentState).")
              .formatted(missing.size(), missing.get(0), store));
    }
  }
}
