package io.cdcsink.internal.engine.plan;

import io.cdcsink.change.Schema;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.format.Format;
import io.cdcsink.internal.revision.Rule;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Everything that a pipeline's builder was told. */
public record Plan(
    String name,
    Source source,
    Format format,
    Declared declared,
    List<Step> steps,
    List<Route> routes,
    @Nullable DeadLetterQueue deadLetters,
    Flood flood,
    @Nullable CheckpointStore checkpoints,
    Timing timing,
    MeterRegistry metrics) {

  public static Plan of(Planned pipeline) {
    return pipeline.plan;
  }

  /**
   * One sink and what applies to it alone.
   *
   * @param rules what shapes its rows besides the steps and the sink itself
   */
  public record Route(
      Sink sink, List<Step> steps, boolean dedupe, Delivery delivery, Rule.Source rules) {
    public Route(Sink sink, List<Step> steps, boolean dedupe, Delivery delivery) {
      this(sink, steps, dedupe, delivery, table -> List.of());
    }
  }

  /** Facts that the stream does not carry. Keys and types are by table; epochs are in order. */
  public record Declared(
      Map<String, List<String>> keys, Map<String, Schema> types, List<Instant> epochs) {}

  /** How many dead letters, among how many records, are too many. */
  public record Flood(int max, int outOfRecords) {}

  /** The pipeline's own waits. */
  public record Timing(
      Duration checkpointInterval, Duration shutdownTimeout, Duration restartTolerance) {}
}
