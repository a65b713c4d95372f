package io.cdcsink.status;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The counts of a run. Its constructor is not API, since a later release can add components.
 *
 * @param records how many were read from the source
 * @param skipped how many of them held no row change, such as heartbeats and compaction markers
 * @param sinks by name, in the pipeline's order
 * @param elapsed how long it has run
 */
public record RunSummary(
    long records, long skipped, Map<String, SinkSummary> sinks, Duration elapsed) {
  /** Copies the map. */
  public RunSummary {
    sinks = Collections.unmodifiableMap(new LinkedHashMap<>(sinks));
  }

  /** The counts of the sink with this name. */
  public SinkSummary sink(String name) {
    SinkSummary summary = sinks().get(name);
    if (summary == null) {
      throw new IllegalArgumentException("No sink is named " + name + ", only " + sinks().keySet());
    }
    return summary;
  }
}
