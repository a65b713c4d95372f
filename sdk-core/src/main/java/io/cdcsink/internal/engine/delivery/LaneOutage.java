package io.cdcsink.internal.engine.delivery;

import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.metrics.WriteMeters;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import java.time.Duration;
import java.time.Instant;

/** Whether one lane's writes are failing as an outage, and the backoff between them. */
final class LaneOutage {
  private final Plan.Route route;
  private final int lane;
  private final Outages outages;
  private final WriteMeters meters;
  private final Loop loop;
  private int failures;
  private Instant start = Instant.MAX;
  private boolean backingOff;

  LaneOutage(Plan.Route route, int lane, Outages outages, WriteMeters meters, Loop loop) {
    this.route = route;
    this.lane = lane;
    this.outages = outages;
    this.meters = meters;
    this.loop = loop;
  }

  boolean isOn() {
    return failures > 0;
  }

  boolean isBackingOff() {
    return backingOff;
  }

  /** Whether the outage has passed the user's limit, after which changes become dead letters. */
  boolean isTooLong() {
    Duration limit = route.delivery().outageLimit();
    return limit != null && isOn() && !start.plus(limit).isAfter(loop.now());
  }

  void failed(CdcException cause) {
    start = failures++ == 0 ? loop.now() : start;
    outages.began(route.component(), lane, cause);
    meters.retriesBatch();
    backingOff = true;
    loop.afterBackoff(route.delivery(), failures, () -> backingOff = false);
  }

  void end() {
    failures = 0;
    outages.ended(route.component(), lane);
  }
}
