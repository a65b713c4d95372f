package io.cdcsink.internal.engine.metrics;

import io.cdcsink.change.Change;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.sink.Outcome;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** The meters of one sink's writes. */
public final class WriteMeters {
  // Fixed buckets add up across instances, which percentiles do not.
  private static final Duration[] TIMES =
      LongStream.of(5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 60_000, 600_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final DistributionSummary batchSize;
  private final Timer writeTime;
  private final Timer latency;
  private final Counter outageRetries;
  private final Counter changeRetries;
  private final boolean isExported;

  public WriteMeters(Plan plan, String sink) {
    MeterRegistry registry = plan.metrics();
    isExported = !registry.equals(Plan.NO_METRICS);
    Tags tags = Tags.of("pipeline", plan.name(), "sink", sink);
    batchSize = DistributionSummary.builder("cdcsink.batch.size").tags(tags).register(registry);
    writeTime = timer("cdcsink.write.time", tags, registry);
    latency = timer("cdcsink.latency", tags, registry);
    outageRetries = retries("outage", tags, registry);
    changeRetries = retries("change", tags, registry);
  }

  private static Counter retries(String cause, Tags tags, MeterRegistry registry) {
    return Counter.builder("cdcsink.retries").tags(tags).tag("cause", cause).register(registry);
  }

  private static Timer timer(String name, Tags tags, MeterRegistry registry) {
    return Timer.builder(name).tags(tags).serviceLevelObjectives(TIMES).register(registry);
  }

  public void wrote(int changes, Duration took) {
    batchSize.record(changes);
    writeTime.record(took);
  }

  /** Records the latency of each applied change. From any thread, and so off the loop. */
  public void answered(List<Change> changes, List<Outcome> outcomes, Instant now) {
    long nowMillis = now.toEpochMilli();
    for (int i = 0; isExported && i < Math.min(changes.size(), outcomes.size()); i++) {
      Instant made = changes.get(i).sourceTime();
      if (made != null && outcomes.get(i) instanceof Outcome.Applied) {
        latency.record(Math.max(0, nowMillis - made.toEpochMilli()), TimeUnit.MILLISECONDS);
      }
    }
  }

  public void retriesBatch() {
    outageRetries.increment();
  }

  public void retriesChange() {
    changeRetries.increment();
  }
}
