package io.cdcsink.internal.engine.runtime;

import io.cdcsink.failure.CdcException;
import io.cdcsink.status.Outage;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The components that are unavailable right now, for health. It logs each outage once, and its end.
 */
public final class Outages {
  /** The part of a component that stands for the whole component. */
  public static final int WHOLE = -1;

  // The components other than sinks.
  public static final String SOURCE = "the source";
  public static final String FORMAT = "the format";
  public static final String DEAD_LETTERS = "the dead-letter queue";
  public static final String CHECKPOINTS = "committing checkpoints";

  private static final Logger log = LoggerFactory.getLogger(Outages.class);

  private final Map<Part, String> reasons = new ConcurrentHashMap<>();

  private final Map<String, Last> lasts = new ConcurrentHashMap<>();
  private final Map<String, Outage> latest = new ConcurrentHashMap<>();
  private final Supplier<Instant> clock;

  /** A component's latest failure. */
  public record Last(Instant time, String reason) {}

  /** A component is down while any of its parts, such as a sink's lanes, is. */
  private record Part(String component, int index) {}

  public Outages(Supplier<Instant> clock) {
    this.clock = clock;
  }

  public void began(String component, int part, CdcException cause) {
    if (!isDown(component)) {
      log.warn("{} is unavailable, and will be retried: {}", component, cause.getMessage());
    }
    Outage before = latest.get(component);
    Instant since = before != null && before.until() == null ? before.since() : clock.get();
    latest.put(component, new Outage(component, Failures.reason(cause), since, null));
    reasons.put(new Part(component, part), Failures.reason(cause));
    note(component, Failures.reason(cause));
  }

  /** Shows trouble as the component's latest, without taking the component down. */
  public void note(String component, String reason) {
    lasts.put(component, new Last(clock.get(), reason));
  }

  public void ended(String component, int part) {
    if (reasons.remove(new Part(component, part)) != null && !isDown(component)) {
      log.info("{} is available again", component);
      latest.computeIfPresent(
          component, (same, over) -> new Outage(same, over.reason(), over.since(), clock.get()));
    }
  }

  public @Nullable Last last(String component) {
    return lasts.get(component);
  }

  /** Each component's latest outage, whether or not that has ended. Called from any thread. */
  public List<Outage> latest() {
    return latest.values().stream().sorted(Comparator.comparing(Outage::since)).toList();
  }

  public boolean isOnlyDown(String component) {
    return reasons.keySet().stream().allMatch(part -> part.component.equals(component));
  }

  public boolean isDown(String component) {
    return reasons.keySet().stream().anyMatch(part -> part.component.equals(component));
  }

  public boolean isEmpty() {
    return reasons.isEmpty();
  }

  /** Empty if all is well. Called from any thread. */
  public String describe() {
    return reasons.entrySet().stream()
        .map(outage -> outage.getKey().component + " is unavailable: " + outage.getValue())
        .distinct()
        .sorted()
        .collect(Collectors.joining("; "));
  }
}
