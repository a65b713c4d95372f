package io.cdcsink.crashtest.check;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Counts a run's violations, and keeps the first few of each kind. Thread-safe. */
public final class Findings {
  private static final int EXAMPLES = 10;

  private final Map<Violation, Long> counts = new EnumMap<>(Violation.class);
  private final List<String> examples = new ArrayList<>();

  public synchronized void add(Violation violation, String example) {
    if (counts.merge(violation, 1L, Long::sum) <= EXAMPLES) {
      examples.add(violation.label() + ": " + example);
    }
  }

  /** Only the kinds that were found. */
  public synchronized Map<Violation, Long> counts() {
    return Map.copyOf(counts);
  }

  @Override
  public synchronized String toString() {
    String totals =
        Stream.of(Violation.values())
            .map(violation -> counts.getOrDefault(violation, 0L) + " " + violation.label())
            .collect(joining(", "));
    return Stream.concat(Stream.of(totals), examples.stream()).collect(joining("\n  "));
  }
}
