package io.cdcsink.internal.engine.metrics;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.internal.engine.plan.Plan;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A run's gauges. A registry holds them weakly and for good, so each is kept and removed here. */
public final class Gauges {
  private final MeterRegistry registry;
  private final Tags runTags;
  private final Map<Tags, List<Meter>> meters = new HashMap<>();

  public Gauges(Plan plan) {
    registry = plan.metrics();
    runTags = Tags.of("pipeline", plan.name());
  }

  public void number(String name, Tags tags, Supplier<Number> value) {
    keep(tags, Gauge.builder(name, value).tags(runTags.and(tags)).register(registry));
  }

  public void time(String name, Tags tags, Supplier<Duration> value) {
    keep(
        tags,
        TimeGauge.builder(name, () -> value.get().toMillis(), TimeUnit.MILLISECONDS)
            .tags(runTags.and(tags))
            .register(registry));
  }

  private void keep(Tags tags, Meter meter) {
    meters.computeIfAbsent(tags, t -> new ArrayList<>()).add(meter);
  }

  public void remove(Tags tags) {
    requireNonNullElse(meters.remove(tags), List.<Meter>of()).forEach(registry::remove);
  }

  public void removeAll() {
    List.copyOf(meters.keySet()).forEach(this::remove);
  }
}
