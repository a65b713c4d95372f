package io.cdcsink.internal.engine.metrics;

import static java.util.Objects.requireNonNull;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Supplier;

/** A run's gauges. A registry holds them weakly and for good, so each is kept and removed here. */
public final class Gauges {
  private final Shared shared;
  private final Map<Tags, List<Id>> own = new HashMap<>();

  private record Id(String name, Tags tags) {}

  private record Registered(Meter meter, Map<Gauges, Supplier<Number>> values) {}

  /** What the stages of one run have registered. A gauge that both have shows them together. */
  public static final class Shared {
    private final MeterRegistry registry;
    private final Tags runTags;
    private final Map<Id, Registered> meters = new ConcurrentHashMap<>();

    public Shared(Plan plan) {
      registry = plan.metrics();
      runTags = Tags.of("pipeline", plan.name());
    }
  }

  public Gauges(Shared shared) {
    this.shared = shared;
  }

  public void number(String name, Tags tags, Supplier<Number> value) {
    add(new Id(name, tags), value, Double::sum, this::gauge);
  }

  /** A fraction of a limit. */
  public void share(String name, Tags tags, Supplier<Number> value) {
    add(new Id(name, tags), value, Math::max, this::gauge);
  }

  /** 1 if it is true of either stage. */
  public void anyFlag(String name, Tags tags, BooleanSupplier value) {
    share(name, tags, () -> value.getAsBoolean() ? 1 : 0);
  }

  public void flag(String name, Tags tags, BooleanSupplier value) {
    add(new Id(name, tags), () -> value.getAsBoolean() ? 1 : 0, Math::min, this::gauge);
  }

  public void time(String name, Tags tags, Supplier<Duration> value) {
    millis(name, tags, () -> value.get().toMillis());
  }

  /** A time that can be NaN. */
  public void millis(String name, Tags tags, Supplier<Number> value) {
    add(new Id(name, tags), value, Math::max, this::timeGauge);
  }

  private Meter gauge(Id id, Supplier<Number> value) {
    return Gauge.builder(id.name, value)
        .tags(shared.runTags.and(id.tags))
        .register(shared.registry);
  }

  private Meter timeGauge(Id id, Supplier<Number> millis) {
    return TimeGauge.builder(id.name, millis, TimeUnit.MILLISECONDS)
        .tags(shared.runTags.and(id.tags))
        .register(shared.registry);
  }

  private void add(
      Id id,
      Supplier<Number> value,
      DoubleBinaryOperator together,
      BiFunction<Id, Supplier<Number>, Meter> register) {
    Registered registered = shared.meters.get(id);
    if (registered == null) {
      Map<Gauges, Supplier<Number>> values = new ConcurrentHashMap<>();
      Supplier<Number> all =
          () ->
              values.values().stream()
                  .mapToDouble(each -> each.get().doubleValue())
                  .reduce(together)
                  .orElse(Double.NaN);
      registered = new Registered(register.apply(id, all), values);
      shared.meters.put(id, registered);
    }
    registered.values.put(this, value);
    own.computeIfAbsent(id.tags, tags -> new ArrayList<>()).add(id);
  }

  public void remove(Tags tags) {
    for (Id id : requireNonNullElse(own.remove(tags), List.<Id>of())) {
      Registered registered = requireNonNull(shared.meters.get(id));
      registered.values.remove(this);
      if (registered.values.isEmpty()) {
        shared.meters.remove(id);
        shared.registry.remove(registered.meter);
      }
    }
  }

  public void removeAll() {
    List.copyOf(own.keySet()).forEach(this::remove);
  }
}
