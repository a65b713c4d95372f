package io.cdcsink.internal.engine;

import io.cdcsink.status.SinkStatus;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Measures lag and buffers on the loop every second, for gauges and handles on other threads. */
final class Monitor {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Context context;
  private final Partitions partitions;
  private final List<SinkBuffer> sinks;
  private final Gauges gauges;
  private final Supplier<Map<String, Long>> endOffsets;
  private volatile Map<Place, Lag> lags = Map.of();
  private volatile Map<String, Load> loads = Map.of();
  private boolean closed;

  private record Place(String sink, String partition) {
    Tags tags() {
      return Tags.of("sink", sink, "partition", partition);
    }
  }

  Monitor(
      Context context,
      Partitions partitions,
      List<SinkBuffer> sinks,
      Supplier<Map<String, Long>> endOffsets) {
    this.context = context;
    this.partitions = partitions;
    this.sinks = sinks;
    this.endOffsets = endOffsets;
    gauges = new Gauges(context.plan());
  }

  void start(BooleanSupplier isUp, Supplier<Instant> lastPoll, Supplier<Instant> lastCheckpoint) {
    gauges.number("cdcsink.up", Tags.empty(), () -> isUp.getAsBoolean() ? 1 : 0);
    gauges.time("cdcsink.poll.age", Tags.empty(), () -> since(lastPoll.get()));
    gauges.time("cdcsink.checkpoint.age", Tags.empty(), () -> since(lastCheckpoint.get()));
    for (SinkBuffer sink : sinks) {
      Tags tags = Tags.of("sink", sink.name());
      gauges.number("cdcsink.sink.up", tags, () -> isUp(sink) ? 1 : 0);
      gauges.number("cdcsink.buffer.records", tags, () -> load(sink).records());
      gauges.number("cdcsink.buffer.bytes", tags, () -> load(sink).bytes());
      gauges.number("cdcsink.buffer.usage", tags, () -> usage(sink));
    }
    tick();
  }

  private void tick() {
    if (!closed) {
      measure();
      context.loop().after(INTERVAL, this::tick);
    }
  }

  private void measure() {
    Map<String, Long> ends = endOffsets.get();
    Instant now = context.loop().now();
    Map<Place, Lag> measured = new HashMap<>();
    for (Ledger ledger : partitions.ledgers()) {
      List<Lag> bySink = ledger.measure(ends.getOrDefault(ledger.partition, 0L), now);
      for (int i = 0; i < sinks.size(); i++) {
        measured.put(new Place(sinks.get(i).name(), ledger.partition), bySink.get(i));
      }
    }
    Set<Place> before = lags.keySet();
    lags = measured;
    loads = sinks.stream().collect(Collectors.toMap(SinkBuffer::name, SinkBuffer::loadNow));
    before.stream().filter(p -> !measured.containsKey(p)).map(Place::tags).forEach(gauges::remove);
    measured.keySet().stream().filter(p -> !before.contains(p)).forEach(this::addGauges);
  }

  private void addGauges(Place place) {
    Supplier<Lag> lag = () -> lags.getOrDefault(place, Lag.NONE);
    gauges.number("cdcsink.lag.records", place.tags(), () -> lag.get().records());
    gauges.time("cdcsink.lag.time", place.tags(), () -> lag.get().time(context.loop().now()));
  }

  Map<String, SinkStatus> sinks() {
    Map<String, Lag> totals = new HashMap<>();
    lags.forEach((place, lag) -> totals.merge(place.sink, lag, Lag::plus));
    Map<String, SinkStatus> statuses = new LinkedHashMap<>();
    for (SinkBuffer sink : sinks) {
      Lag lag = totals.getOrDefault(sink.name(), Lag.NONE);
      Outages.Last last = context.outages().last(sink.component());
      statuses.put(
          sink.name(),
          new SinkStatus(
              isUp(sink),
              lag.records(),
              lag.time(context.loop().now()),
              usage(sink),
              last == null ? null : last.reason(),
              last == null ? null : last.time()));
    }
    return Collections.unmodifiableMap(statuses);
  }

  private boolean isUp(SinkBuffer sink) {
    return !context.outages().isDown(sink.component());
  }

  private Load load(SinkBuffer sink) {
    return loads.getOrDefault(sink.name(), new Load());
  }

  private double usage(SinkBuffer sink) {
    return load(sink).fullness(sink.delivery());
  }

  private Duration since(Instant time) {
    return Duration.between(time, context.loop().now());
  }

  /** An ended run owns no partition, so it has no lag. */
  void close() {
    closed = true;
    lags = Map.of();
    loads = Map.of();
    gauges.removeAll();
  }
}
