package io.cdcsink.internal.engine.metrics;

import io.cdcsink.internal.engine.plan.Plan;
import io.micrometer.core.instrument.Counter;
import java.util.concurrent.atomic.AtomicLong;

/** How many records a run has read. Written on the loop, once for a page, and read anywhere. */
public final class RecordCounts {
  private final AtomicLong read = new AtomicLong();
  private final AtomicLong skipped = new AtomicLong();
  private final Counter readMeter;
  private final Counter skippedMeter;

  public RecordCounts(Plan plan) {
    readMeter = plan.metrics().counter("cdcsink.records.read", "pipeline", plan.name());
    skippedMeter = plan.metrics().counter("cdcsink.records.skipped", "pipeline", plan.name());
  }

  public void add(int records, int withoutChanges) {
    read.addAndGet(records);
    readMeter.increment(records);
    skipped.addAndGet(withoutChanges);
    skippedMeter.increment(withoutChanges);
  }

  public long read() {
    return read.get();
  }

  public long skipped() {
    return skipped.get();
  }
}
