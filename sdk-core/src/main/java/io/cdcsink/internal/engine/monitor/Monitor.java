package io.cdcsink.internal.engine.monitor;

import io.cdcsink.internal.engine.delivery.BufferUse;
import io.cdcsink.internal.engine.delivery.SinkBuffer;
import io.cdcsink.internal.engine.intake.Partitions;
import io.cdcsink.internal.engine.metrics.Gauges;
import io.cdcsink.internal.engine.metrics.Lag;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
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
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Measures lag and buffers on the loop every second, for gauges and handles on other threads. */
public final class Monitor {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Loop loop;
  private final Outages outages;
  private final Partitions partitions;
  private final List<SinkBuffer> sinks;
  private final Gauges gauges;
  private final Supplier<Map<String, Long>> endOffsets;
  private volatile Map<Place, Lag> lags = Map.of();
  private volatile Map<String, BufferUse> buffers = Map.of();
  private boolean closed;

  private record Place(String sink, String partition) {
    Tags tags() {
      return Tags.of("sink", sink, "partition", partition);
    }
  }

  public Monitor(
      Partitions partitions,
      List<SinkBuffer> sinks,
      Supplier<Map<String, Long>> endOffsets,
      Loop loop,
      Outages outages,
      Gauges.Shared shared) {
    this.loop = loop;
    this.outages = outages;
    this.partitions = partitions;
    this.sinks = sinks;
    this.endOffsets = endOffsets;
    gauges = new Gauges(shared);
  }

  public void start(
      BooleanSupplier isUp, Supplier<Instant> lastPoll, Supplier<Instant> lastCheckpoint) {
    gauges.flag("cdcsink.up", Tags.empty(), isUp);
    gauges.time("cdcsink.poll.age", Tags.empty(), () -> since(lastPoll.get()));
    gauges.time("cdcsink.checkpoint.age", Tags.empty(), () -> since(lastCheckpoint.get()));
    for (SinkBuffer sink : sinks) {
      Tags tags = Tags.of("sink", sink.route().name());
      gauges.flag("cdcsink.sink.up", tags, () -> isUp(sink));
      gauges.number("cdcsink.buffer.records", tags, () -> use(sink).records());
      gauges.number("cdcsink.buffer.bytes", tags, () -> use(sink).bytes());
      gauges.share("cdcsink.buffer.usage", tags, () -> use(sink).fullness());
    }
    tick();
  }

  private void tick() {
    if (!closed) {
      measure();
      loop.after(INTERVAL, this::tick);
    }
  }

  private void measure() {
    Map<String, Long> ends = endOffsets.get();
    Instant now = loop.now();
    Map<Place, Lag> measured = new HashMap<>();
    for (Ledger ledger : partitions.ledgers()) {
      List<Lag> bySink = ledger.measure(ends.getOrDefault(ledger.partition(), 0L), now);
      for (int i = 0; i < sinks.size(); i++) {
        measured.put(new Place(sinks.get(i).route().name(), ledger.partition()), bySink.get(i));
      }
    }
    Set<Place> before = lags.keySet();
    lags = measured;
    buffers =
        sinks.stream().collect(Collectors.toMap(sink -> sink.route().name(), SinkBuffer::use));
    before.stream().filter(p -> !measured.containsKey(p)).map(Place::tags).forEach(gauges::remove);
    measured.keySet().stream().filter(p -> !before.contains(p)).forEach(this::addGauges);
  }

  private void addGauges(Place place) {
    Supplier<Lag> lag = () -> lags.getOrDefault(place, Lag.NONE);
    gauges.number("cdcsink.lag.records", place.tags(), () -> lag.get().records());
    gauges.time("cdcsink.lag.time", place.tags(), () -> lag.get().time(loop.now()));
  }

  public Map<String, SinkStatus> sinks() {
    Map<String, Lag> totals = new HashMap<>();
    lags.forEach((place, lag) -> totals.merge(place.sink, lag, Lag::plus));
    Map<String, SinkStatus> statuses = new LinkedHashMap<>();
    for (SinkBuffer sink : sinks) {
      Lag lag = totals.getOrDefault(sink.route().name(), Lag.NONE);
      Outages.Last last = outages.last(sink.route().component());
      statuses.put(
          sink.route().name(),
          new SinkStatus(
              isUp(sink),
              lag.records(),
              lag.time(loop.now()),
              use(sink).fullness(),
              last == null ? null : last.reason(),
              last == null ? null : last.time()));
    }
    return Collections.unmodifiableMap(statuses);
  }

  /** The number of unfinished records, up to the end of each partition. */
  public Map<String, Long> lag() {
    Map<String, Long> ends = endOffsets.get();
    Map<String, Long> lag = new TreeMap<>();
    for (Ledger ledger : partitions.ledgers()) {
      lag.put(ledger.partition(), ledger.lag(ends.getOrDefault(ledger.partition(), 0L)));
    }
    return Collections.unmodifiableMap(lag);
  }

  private boolean isUp(SinkBuffer sink) {
    return !outages.isDown(sink.route().component());
  }

  private BufferUse use(SinkBuffer sink) {
    return buffers.getOrDefault(sink.route().name(), BufferUse.EMPTY);
  }

  private Duration since(Instant time) {
    return Duration.between(time, loop.now());
  }

  /** An ended run owns no partition, so it has no lag. */
  public void close() {
    closed = true;
    lags = Map.of();
    buffers = Map.of();
    gauges.removeAll();
  }
}
