package io.cdcsink.operations.internal.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.source.Page;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A pipeline's log and checkpoints, as the tools need them. */
public final class Logs {
  private Logs() {}

  /** {@code tool} completes "... needs a log". */
  public static SourceLog require(Source source, String tool) {
    SourceLog log = source.openLog();
    if (log == null) {
      throw new SetupException(
          tool + " needs a log that can be read again, such as Kafka topics or a file.");
    }
    return log;
  }

  public static Map<String, Long> offsets(
      List<SourceLog.Extent> extents, ToLongFunction<SourceLog.Extent> offset) {
    return extents.stream()
        .collect(Collectors.toMap(SourceLog.Extent::partition, offset::applyAsLong));
  }

  /** Reads on from these offsets to the log's present end, and moves the offsets there. */
  public static void readOn(SourceLog log, Map<String, Long> offsets, Consumer<Page> pages) {
    List<SourceLog.Extent> extents = log.extents();
    Map<String, Long> ends = offsets(extents, SourceLog.Extent::end);
    log.read(
        offsets(extents, each -> offsets.getOrDefault(each.partition(), each.first())),
        ends,
        page -> {
          pages.accept(page);
          return true;
        });
    offsets.putAll(ends);
  }

  /** Where a run would start from; null if the pipeline keeps no checkpoints. */
  public static @Nullable Map<String, Checkpoint> checkpoints(
      PipelineView pipeline, @Nullable SourceCheckpoints log) {
    CheckpointStore store = pipeline.checkpointStore();
    return store != null
        ? store.peek(pipeline.name()).block()
        : log == null ? null : log.checkpoints();
  }

  /** Tells the check of the pipeline's names what its runs have seen, as a run's start does. */
  public static void resumeNames(PipelineView pipeline) {
    pipeline.resumeNames(
        () -> {
          try (SourceCheckpoints source =
              pipeline.checkpointStore() == null ? openCheckpoints(pipeline) : null) {
            return checkpointsOrNone(pipeline, source).values();
          } catch (CdcException unreachable) {
            return List.of(); // With less to go by, the check is only stricter.
          }
        });
  }

  /** Like {@link #checkpoints}, for a tool that is about them. */
  public static Map<String, Checkpoint> requireCheckpoints(
      PipelineView pipeline, @Nullable SourceCheckpoints log) {
    Map<String, Checkpoint> stored = checkpoints(pipeline, log);
    if (stored == null) {
      throw new SetupException(
          "Pipeline %s has no checkpoint store, and its source shows no checkpoints."
              .formatted(pipeline.name()));
    }
    return stored;
  }

  /** Does work that a running pipeline would undo, with its store open and so locked. */
  public static void whileStopped(
      PipelineView pipeline, @Nullable SourceCheckpoints log, Runnable work) {
    CheckpointStore store = pipeline.checkpointStore();
    try {
      if (store != null) {
        store.open().block();
      }
      if ((log != null && log.isBeingRead())
          || (store != null && Boolean.TRUE.equals(store.isLeased(pipeline.name()).block()))) {
        throw new SetupException(
            "Pipeline %s is running. Stop all its instances first; one that was killed counts for up to a minute."
                .formatted(pipeline.name()));
      }
      work.run();
    } finally {
      if (store != null) {
        store.close().onErrorComplete().block();
      }
    }
  }

  public static @Nullable SourceCheckpoints openCheckpoints(PipelineView pipeline) {
    return pipeline.source().openCheckpoints(pipeline.name(), pipeline.checkpointStore() != null);
  }

  public static List<SourceLog.Extent> extents(@Nullable SourceCheckpoints source) {
    return source instanceof SourceLog log ? log.extents() : List.of();
  }

  /** Whether all that the checkpoints have passed can be read again. */
  public static boolean isWhole(
      @Nullable SourceCheckpoints source, Map<String, Checkpoint> checkpoints) {
    Map<String, Checkpoint> cut = new HashMap<>(checkpoints);
    for (SourceLog.Extent extent : extents(source)) {
      Checkpoint checkpoint = cut.get(extent.partition());
      if (checkpoint != null && extent.whole() && !checkpoint.isOfAnotherLogThan(extent.logId())) {
        cut.remove(extent.partition());
      }
    }
    return cut.isEmpty();
  }

  /** Replaces the checkpoints where a run looks for them. Call it {@link #whileStopped}. */
  public static void replaceCheckpoints(
      PipelineView pipeline,
      @Nullable SourceCheckpoints source,
      Map<String, Checkpoint> checkpoints) {
    CheckpointStore store = pipeline.checkpointStore();
    if (store != null) {
      store.reset(pipeline.name(), checkpoints).block();
    } else {
      requireNonNull(source).reset(checkpoints);
    }
  }

  /** Whether some instance of the pipeline runs, or was killed within the last minute. */
  public static boolean isRunning(PipelineView pipeline, @Nullable SourceCheckpoints source) {
    if (pipeline.isSecondStage()) {
      try (SourceCheckpoints first = openCheckpoints(pipeline.firstStage())) {
        return isRunning(pipeline.firstStage(), first);
      }
    }
    try {
      whileStopped(pipeline, source, () -> {});
      return false;
    } catch (SetupException runningOrLocked) {
      return true;
    }
  }

  /** Empty if the pipeline keeps none. */
  public static Map<String, Checkpoint> checkpointsOrNone(
      PipelineView pipeline, @Nullable SourceCheckpoints source) {
    return requireNonNullElse(checkpoints(pipeline, source), Map.of());
  }

  /** Whether the source has no log to read again, and the source database can stand in for one. */
  public static boolean hasOnlyDatabase(PipelineView pipeline) {
    try (SourceLog log = pipeline.hasDatabase() ? pipeline.source().openLog() : null) {
      return pipeline.hasDatabase() && log == null;
    }
  }

  public static SourceTables openDatabase(PipelineView pipeline) {
    try (SourceCheckpoints source = openCheckpoints(pipeline)) {
      return pipeline.openDatabase(checkpointsOrNone(pipeline, source).values());
    }
  }
}
