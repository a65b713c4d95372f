package io.cdcsink.operations.internal.backfill;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.RefillAdvice;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The checkpoints from which the pipeline goes on after a backfill. They are chosen before the
 * first row is read, so the stream brings every change that the backfill's rows do not show.
 */
public final class Restart {
  private static final String CHECKPOINT = "checkpoint ";

  private final SourceSession session;
  private final PipelineView pipeline;
  private final Job job;
  private final Needs needs;
  private final List<String> caveats = new ArrayList<>();
  private final List<OpenCopy> refilled = new ArrayList<>();
  private final boolean closesGaps;

  /** Call it before the fill. */
  public Restart(SourceSession session, Job job, Needs needs) {
    this.session = session;
    this.job = job;
    this.needs = needs;
    pipeline = session.pipeline();
    closesGaps = !needs.gaps().isEmpty() && canCloseGaps();
    for (OpenCopy copy : session.copies()) {
      if (needs.changed().contains(copy.name()) || needs.lost().contains(copy.name())) {
        chooseIfCovered(copy);
      }
    }
    if ((closesGaps || !refilled.isEmpty()) && job.under(CHECKPOINT).isEmpty()) {
      startingCheckpoints()
          .forEach((partition, checkpoint) -> job.put(CHECKPOINT + partition, checkpoint.toJson()));
    }
  }

  private boolean canCloseGaps() {
    List<SinkView> unfillable = pipeline.sinks().stream().filter(SinkView::isOnceOnly).toList();
    if (!unfillable.isEmpty()) {
      caveats.add(
          ("The pipeline still stops for its gap, since no backfill can give %s the missed changes. To go on without those"
                  + " changes, run: cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes")
              .formatted(SinkView.names(unfillable)));
      return false;
    }
    if (session.copies().size() < pipeline.sinks().size()
        || !Collections.disjoint(needs.gaps(), session.partitionsOfUnreadTables())
        || session.copies().stream().anyMatch(copy -> !session.otherTablesOf(copy).isEmpty())) {
      caveats.add(
          "The pipeline still stops for its gap, until every table and sink is filled: "
              + RefillAdvice.backfill(List.of()));
      return false;
    }
    return true;
  }

  private void chooseIfCovered(OpenCopy copy) {
    Collection<Checkpoint> checkpoints = needs.checkpoints().values();
    Set<Table> unfilled = new HashSet<>(session.otherTablesOf(copy));
    if (!needs.lost().contains(copy.name())
        && !pipeline.stops().isAdded(checkpoints, copy.view())) {
      unfilled.retainAll(pipeline.stops().changedTables(checkpoints, copy.view()));
    }
    if (unfilled.isEmpty()) {
      refilled.add(copy);
    } else {
      caveats.add(
          "Sink %s still needs %s. Fill its tables in one go: %s"
              .formatted(copy.name(), unfilled, RefillAdvice.backfill(List.of(copy.name()))));
    }
  }

  private Map<String, Checkpoint> startingCheckpoints() {
    Map<String, Checkpoint> checkpoints = new TreeMap<>(needs.checkpoints());
    if (closesGaps) {
      SourceCheckpoints source = requireNonNull(session.source());
      Map<String, String> logIds =
          Logs.extents(source).stream()
              .collect(toMap(SourceLog.Extent::partition, SourceLog.Extent::logId));
      Map<String, Position> ends = source.endsAfterGap(checkpoints);
      checkpoints.replaceAll(
          (partition, old) ->
              !needs.gaps().contains(partition)
                  ? old
                  : new Checkpoint(
                          requireNonNull(ends.get(partition)),
                          logIds.getOrDefault(partition, ""),
                          old.formatState(),
                          old.sinks())
                      .withMarks(old.marks())
                      .withDigests(old.digests()));
    } else {
      // A position that only a sink remembers is no checkpoint to write back.
      checkpoints.keySet().retainAll(session.checkpoints().keySet());
    }
    return checkpoints;
  }

  /** Call it once the fill is finished. Says whether any stop was lifted. */
  public boolean liftStops() {
    Map<String, Checkpoint> checkpoints = new TreeMap<>();
    List<SinkView> sinks = refilled.stream().map(OpenCopy::view).toList();
    job.under(CHECKPOINT)
        .forEach(
            (partition, json) ->
                checkpoints.put(
                    partition,
                    pipeline
                        .stops()
                        .accept(
                            Checkpoint.fromJson(json, "that the backfill began at"),
                            sinks,
                            true,
                            (sink, what) -> {})));
    if (checkpoints.isEmpty()) {
      return false;
    }
    if (session.source() instanceof SourceLog
        && needs.gaps().isEmpty()
        && needs.lost().isEmpty()
        && session.isRunning()) {
      return leaveForNextStart(checkpoints);
    }
    Logs.whileStopped(
        pipeline,
        session.source(),
        () -> {
          requireLogReaches(checkpoints);
          Map<String, Checkpoint> marked = checkpoints;
          for (OpenCopy copy : closesGaps ? session.copies() : refilled) {
            Map<String, Checkpoint> before = marked;
            marked = copy.withMarks(marks -> marks.markAsWhole(before)).orElse(before);
          }
          Logs.replaceCheckpoints(pipeline, session.source(), marked);
        });
    return true;
  }

  private boolean leaveForNextStart(Map<String, Checkpoint> checkpoints) {
    boolean isLeft = false;
    for (OpenCopy copy : session.copies()) {
      isLeft |=
          copy.withMarks(marks -> marks.leaveCheckpoints(checkpoints).thenReturn(true)).isPresent();
    }
    caveats.add(
        isLeft
            ? "The pipeline is running with its older settings. Restart it, and it reads again from where this backfill began."
            : "The pipeline is running with its older settings. Stop it, and run the backfill again.");
    return isLeft;
  }

  /** Retention, or a run with the old settings, may have taken changes since the backfill began. */
  private void requireLogReaches(Map<String, Checkpoint> checkpoints) {
    SourceCheckpoints source = session.source();
    Set<String> known = closesGaps ? Set.of() : needs.gaps();
    if (source != null && !known.containsAll(source.gaps(checkpoints))) {
      job.finish();
      throw new SetupException(
          "The log no longer has all the changes since the backfill began. Run the backfill again.");
    }
  }

  /** The stops that stay, each with its way out. */
  public List<String> caveats() {
    return caveats;
  }
}
