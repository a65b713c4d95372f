package io.cdcsink.internal.engine.runtime;

import io.cdcsink.failure.CdcException;
import java.time.Instant;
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

  private static final Logger log = LoggerFactory.getLogger(Outages.class);

  private final Map<Part, String> reasons = new ConcurrentHashMap<>();

  private final Map<String, Last> lasts = new ConcurrentHashMap<>();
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
    }
  }

  public @Nullable Last last(String component) {
    return lasts.get(component);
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
