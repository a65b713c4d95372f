package io.cdcsink.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Delivery;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** What the pipeline tests share. */
final class Pipelines {
  static final Delivery QUICK =
      Delivery.defaults().withBackoff(Duration.ofMillis(1), Duration.ofMillis(20));

  private Pipelines() {}

  /** A pipeline that retries and commits at once. */
  static CdcPipeline.Builder from(Source source) {
    return CdcPipeline.from(source).delivery(QUICK).checkpointInterval(Duration.ofMillis(10));
  }

  static TestChange order(long id, long version) {
    return TestChange.update("orders", id).at(version).with("v", version);
  }

  static TestChange[] orders(int count) {
    return IntStream.range(0, count).mapToObj(id -> order(id, 1)).toArray(TestChange[]::new);
  }

  static SourceRecord garbage() {
    return SourceRecord.of("test.public.orders", null, "{not json s3cret");
  }

  static MemorySink down(MemorySink sink) {
    return sink.failing(change -> new UnavailableException("it is down"));
  }

  static void up(MemorySink sink) {
    sink.failing(change -> null);
  }

  /**
   * Waits until a sink that is down has been tried several times more. Each retry passes through
   * the engine's thread, so the engine has by then done whatever else it was going to do.
   */
  static void awaitRetries(MemorySink down) {
    int tried = down.batches().size();
    await().until(() -> down.batches().size() >= tried + 10);
  }

  static List<Change> sent(MemorySink sink) {
    return sink.batches().stream().flatMap(batch -> batch.changes().stream()).toList();
  }

  /** Checks G5's sum, and returns the counts. */
  static SinkSummary addsUp(RunSummary summary, String sink) {
    SinkSummary s = summary.sink(sink);
    assertThat(
            s.applied()
                + s.superseded()
                + s.replayed()
                + s.stale()
                + s.filtered()
                + s.deadLettered())
        .isEqualTo(s.read());
    return s;
  }
}
