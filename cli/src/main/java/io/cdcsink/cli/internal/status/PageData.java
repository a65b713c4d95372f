package io.cdcsink.cli.internal.status;

import static java.util.Objects.requireNonNull;

import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.status.Health;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The status page's data, as JSON. It holds no key and no row contents. */
record PageData(RunningPipeline running, MeterRegistry metrics, History history) {

  record SinkLine(
      String name,
      boolean up,
      long lagRecords,
      long lagMillis,
      double bufferUsage,
      @Nullable String lastError,
      @Nullable Instant lastErrorTime,
      SinkSummary counts) {}

  record TableLine(String name, Map<String, Long> operations) {}

  static Row of(Health health) {
    return Row.empty()
        .with("state", health.state().name().toLowerCase(Locale.ROOT))
        .with("reason", health.reason());
  }

  Row now() {
    RunSummary summary = running.summary();
    Counter deadLetters = metrics.get("cdcsink.dead.letters").counter();
    return of(running.health())
        .with("pipeline", deadLetters.getId().getTag("pipeline"))
        .with("time", System.currentTimeMillis())
        .with("elapsedMillis", summary.elapsed().toMillis())
        .with("records", summary.records())
        .with("sinks", sinks(summary))
        .with("tables", tables())
        .with("deadLetters", (long) deadLetters.count())
        .with("recentDeadLetters", running.recentDeadLetters())
        .with("notices", running.notices())
        .with("history", history.samples());
  }

  private List<SinkLine> sinks(RunSummary summary) {
    List<SinkLine> lines = new ArrayList<>();
    running
        .sinks()
        .forEach(
            (name, sink) ->
                lines.add(
                    new SinkLine(
                        name,
                        sink.isUp(),
                        sink.lagRecords(),
                        sink.lagTime().toMillis(),
                        sink.bufferUsage(),
                        sink.lastError(),
                        sink.lastErrorTime(),
                        summary.sink(name))));
    return lines;
  }

  /** Each sink counts every change that it has finished, so the highest count is the newest. */
  private List<TableLine> tables() {
    record Place(String sink, String table, String operation) {}
    Map<Place, Long> finished = new HashMap<>();
    for (Counter counter : metrics.find("cdcsink.changes").counters()) {
      if (!tag(counter, "outcome").equals("unfinished")) {
        var place =
            new Place(tag(counter, "sink"), tag(counter, "table"), tag(counter, "operation"));
        finished.merge(place, (long) counter.count(), Long::sum);
      }
    }
    Map<String, Map<String, Long>> tables = new TreeMap<>();
    finished.forEach(
        (place, count) ->
            tables
                .computeIfAbsent(place.table(), table -> new TreeMap<>())
                .merge(place.operation(), count, Math::max));
    return tables.entrySet().stream().map(t -> new TableLine(t.getKey(), t.getValue())).toList();
  }

  private static String tag(Counter counter, String name) {
    return requireNonNull(counter.getId().getTag(name));
  }
}
