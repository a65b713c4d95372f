package io.cdcsink.internal.engine.monitor;

import io.cdcsink.internal.engine.delivery.BufferUse;
import io.cdcsink.internal.engine.delivery.SinkBuffer;
import io.cdcsink.internal.engine.intake.Partitions;
import io.cdcsink.internal.engine.metrics.Gauges;
import io.cdcsink.internal.engine.metrics.Lag;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.sink.Staging;
import io.cdcsink.status.Health;
import io.cdcsink.status.SinkStatus;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Measures lag and buffers on the loop every second, for gauges and handles on other threads. */
public final class Monitor {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** Long enough for a start on a tenth of a core, where loading classes holds the loop up. */
  private static final Duration STALL = Duration.ofMinutes(1);

  /** The components other than sinks, by their tag in the metrics. */
  private static final Map<String, String> DEPENDENCIES =
      Map.of(
          "source", Outages.SOURCE,
          "format", Outages.FORMAT,
          "dead_letters", Outages.DEAD_LETTERS,
          "checkpoints", Outages.CHECKPOINTS);

  private final Loop loop;
  private final Outages outages;
  private final Partitions partitions;
  private final List<SinkBuffer> sinks;
  private final Gauges gauges;
  private final Supplier<Map<String, Long>> endOffsets;
  private volatile Map<Place, Lag> lags = Map.of();
  private volatile Map<String, BufferUse> buffers = Map.of();
  private volatile Set<String> partitionsWithUnknownEnd = Set.of();
  private volatile Instant lastTick;
  private volatile boolean closed;
  private boolean sourceTellsEnds;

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
    lastTick = loop.now();
  }

  public void addGauges(
      Supplier<Health> health, Supplier<Instant> lastPoll, Supplier<Instant> lastCheckpoint) {
    gauges.flag("cdcsink.up", Tags.empty(), () -> health.get().isUp());
    gauges.anyFlag("cdcsink.standby", Tags.empty(), () -> health.get().isStandby());
    DEPENDENCIES.forEach(
        (tag, component) ->
            gauges.flag(
                "cdcsink.dependency.up",
                Tags.of("dependency", tag),
                () -> !outages.isDown(component) || health.get().isReady()));
    gauges.time("cdcsink.poll.age", Tags.empty(), () -> since(lastPoll.get()));
    gauges.time("cdcsink.checkpoint.age", Tags.empty(), () -> since(lastCheckpoint.get()));
    for (SinkBuffer sink : sinks) {
      Tags tags = Tags.of("sink", sink.route().name());
      gauges.flag("cdcsink.sink.up", tags, () -> isUp(sink));
      gauges.number("cdcsink.buffer.records", tags, () -> use(sink).records());
      gauges.number("cdcsink.buffer.bytes", tags, () -> use(sink).bytes());
      gauges.share("cdcsink.buffer.usage", tags, () -> use(sink).fullness());
    }
  }

  /** Measures now, and every second until the run ends. */
  public void tick() {
    if (!closed) {
      lastTick = loop.now();
      measure();
      loop.after(INTERVAL, this::tick);
    }
  }

  /** Whether the loop has long missed its ticks, as when a user's function never returns. */
  public boolean isStalled() {
    return !closed && since(lastTick).compareTo(STALL) > 0;
  }

  private void measure() {
    Map<String, Long> ends = endOffsets.get();
    Instant now = loop.now();
    Map<Place, Lag> measured = new HashMap<>();
    Set<String> unknownEnds = new HashSet<>();
    sourceTellsEnds |= !ends.isEmpty();
    for (Ledger ledger : partitions.ledgers()) {
      if (!knowsUnread(ledger, ends.get(ledger.partition()))) {
        unknownEnds.add(ledger.partition());
      }
      List<Lag> bySink = ledger.measure(ends.getOrDefault(ledger.partition(), 0L), now);
      for (int i = 0; i < sinks.size(); i++) {
        measured.put(new Place(sinks.get(i).route().name(), ledger.partition()), bySink.get(i));
      }
    }
    Set<Place> before = lags.keySet();
    partitionsWithUnknownEnd = unknownEnds;
    lags = measured;
    buffers =
        sinks.stream().collect(Collectors.toMap(sink -> sink.route().name(), SinkBuffer::use));
    before.stream().filter(p -> !measured.containsKey(p)).map(Place::tags).forEach(gauges::remove);
    measured.keySet().stream().filter(p -> !before.contains(p)).forEach(this::addLagGauges);
  }

  /** A source that tells ends does so within a tick of a partition's assignment. */
  private boolean knowsUnread(Ledger ledger, @Nullable Long end) {
    if (end != null) {
      return end == 0 || ledger.readOffset() >= 0;
    }
    return !sourceTellsEnds
        && lags.containsKey(new Place(sinks.get(0).route().name(), ledger.partition()));
  }

  private boolean isKnown(Place place) {
    return lags.containsKey(place)
        && !partitionsWithUnknownEnd.contains(place.partition)
        && !outages.isDown(Outages.SOURCE)
        && !outages.isDown(Outages.FORMAT)
        && !isStalled();
  }

  /** A lag above zero is at least a lower bound, which alerts can use. */
  private double unlessUnknown(Place place, long lag) {
    return lag > 0 || isKnown(place) ? lag : Double.NaN;
  }

  private void addLagGauges(Place place) {
    Supplier<Lag> lag = () -> lags.getOrDefault(place, Lag.NONE);
    gauges.number(
        "cdcsink.lag.records", place.tags(), () -> unlessUnknown(place, lag.get().records()));
    gauges.millis(
        "cdcsink.lag.time",
        place.tags(),
        () -> unlessUnknown(place, lag.get().time(loop.now()).toMillis()));
  }

  public Map<String, SinkStatus> sinks() {
    Map<String, Lag> totals = new HashMap<>();
    Map<Place, Lag> measured = lags;
    boolean isLagKnown = !measured.isEmpty() && measured.keySet().stream().allMatch(this::isKnown);
    measured.forEach((place, lag) -> totals.merge(place.sink, lag, Lag::plus));
    Map<String, SinkStatus> statuses = new LinkedHashMap<>();
    for (SinkBuffer sink : sinks) {
      Lag lag = totals.getOrDefault(sink.route().name(), Lag.NONE);
      Staging staging = sink.route().sink().staging();
      Outages.Last last = outages.last(sink.route().component());
      statuses.put(
          sink.route().name(),
          new SinkStatus(
              isUp(sink),
              lag.records(),
              lag.time(loop.now()),
              isLagKnown,
              staging == null ? Duration.ZERO : staging.interval(),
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
