package io.cdcsink.operations.internal;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.names.CheckedFormat;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

  /** Where a run would start from; null if the pipeline keeps no checkpoints. */
  public static @Nullable Map<String, Checkpoint> checkpoints(
      Plan plan, @Nullable SourceCheckpoints log) {
    CheckpointStore store = plan.checkpoints();
    return store != null ? store.peek(plan.name()).block() : log == null ? null : log.checkpoints();
  }

  /** Tells the check of the pipeline's names what its runs have seen, as a run's start does. */
  public static void resumeNames(Plan plan) {
    if (plan.format() instanceof CheckedFormat) {
      try (SourceLog log = plan.checkpoints() == null ? plan.source().openLog() : null) {
        Stream.ofNullable(checkpoints(plan, log))
            .flatMap(byPartition -> byPartition.values().stream())
            .forEach(checkpoint -> CheckedFormat.resume(plan.format(), checkpoint.formatState()));
      } catch (CdcException unreachable) {
        // With less to go by, the check is only stricter.
      }
    }
  }

  /** Like {@link #checkpoints}, for a tool that is about them. */
  public static Map<String, Checkpoint> requireCheckpoints(
      Plan plan, @Nullable SourceCheckpoints log) {
    Map<String, Checkpoint> stored = checkpoints(plan, log);
    if (stored == null) {
      throw new SetupException(
          "Pipeline %s has no checkpoint store, and its source shows no checkpoints."
              .formatted(plan.name()));
    }
    return stored;
  }

  /** Does work that a running pipeline would undo, with its store open and so locked. */
  public static void whileStopped(Plan plan, @Nullable SourceCheckpoints log, Runnable work) {
    CheckpointStore store = plan.checkpoints();
    try {
      if (store != null) {
        store.open().block();
      }
      if ((log != null && log.isBeingRead())
          || (store != null && Boolean.TRUE.equals(store.isLeased(plan.name()).block()))) {
        throw new SetupException(
            "Pipeline %s is running. Stop all its instances first; one that was killed counts for up to a minute."
                .formatted(plan.name()));
      }
      work.run();
    } finally {
      if (store != null) {
        store.close().onErrorComplete().block();
      }
    }
  }
}
