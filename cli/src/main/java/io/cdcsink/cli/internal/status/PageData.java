package io.cdcsink.cli.internal.status;

import static java.util.Objects.requireNonNull;

import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.status.Problems.Problem;
import io.cdcsink.status.Health;
import io.cdcsink.status.Outage;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.status.SinkSummary;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The status page's data, as JSON. It holds no key and no row contents. */
final class PageData {
  private static final Duration LETTERS_MAX_AGE = Duration.ofSeconds(5);

  /** The sink and the partition that a pipeline with joined documents has besides its own. */
  private static final String DOCUMENT_STATE = "document-state";

  private static final String DOCUMENTS = "documents";

  private final RunningPipeline running;
  private final MeterRegistry metrics;
  private final History history;
  private final WaitingLetters letters;
  private final UnaryOperator<String> withFileName;
  private volatile Instant lastAsked = Instant.EPOCH;
  private volatile boolean hasEnded;

  /** A lag that is not known is null, or a lower bound. */
  record SinkLine(
      String name,
      boolean up,
      @Nullable Long lagRecords,
      @Nullable Long lagMillis,
      boolean lagKnown,
      double bufferUsage,
      @Nullable String lastError,
      @Nullable Instant lastErrorTime,
      SinkSummary counts) {}

  record TableLine(String name, Map<String, Long> operations) {}

  /** {@code waiting} is null unless this instance renders the documents. */
  record DocumentsLine(@Nullable Long waiting) {}

  PageData(
      RunningPipeline running,
      MeterRegistry metrics,
      History history,
      WaitingLetters letters,
      UnaryOperator<String> withFileName) {
    this.running = running;
    this.metrics = metrics;
    this.history = history;
    this.letters = letters;
    this.withFileName = withFileName;
  }

  Row of(Health health) {
    return Row.empty()
        .with("state", StateName.of(health))
        .with("reason", withFileName.apply(health.reason()));
  }

  /** Notes that the process is about to end, and gives the time at which a page last asked. */
  Instant end() {
    hasEnded = true;
    return lastAsked;
  }

  Row now() {
    lastAsked = Instant.now();
    boolean ended = hasEnded;
    Health health = running.health();
    RunSummary summary = running.summary();
    Map<String, SinkStatus> sinks = running.sinks();
    Map<String, Long> lag = running.lag();
    WaitingLetters.Letters waiting = letters.get(LETTERS_MAX_AGE);
    List<Outage> outages = running.outages();
    var problems = new Problems(health, sinks, outages, waiting, running.notices(), history);
    Counter deadLetters = metrics.get("cdcsink.dead.letters").counter();
    boolean hasDocuments =
        metrics.find("cdcsink.changes.read").tag("sink", DOCUMENT_STATE).counter() != null;
    return of(health)
        .with("since", history.since(health))
        .with("ended", ended)
        .with("pipeline", deadLetters.getId().getTag("pipeline"))
        .with("problems", problems.list().stream().map(this::withFileName).toList())
        .with("runCommand", withFileName.apply("cdcsink run PIPELINE.yaml"))
        .with("time", System.currentTimeMillis())
        .with("elapsedMillis", summary.elapsed().toMillis())
        .with("records", summary.records())
        .with("partitions", lag.size())
        .with("documents", hasDocuments ? new DocumentsLine(lag.get(DOCUMENTS)) : null)
        .with("sinks", sinks(sinks, summary))
        .with("outages", outages)
        .with("tables", tables())
        .with("deadLetters", (long) deadLetters.count())
        .with("waitingLetters", waiting)
        .with("recentDeadLetters", running.recentDeadLetters())
        .with("notices", running.notices())
        .with("history", history.samples());
  }

  private Problem withFileName(Problem problem) {
    return new Problem(
        problem.kind(),
        problem.sinks(),
        problem.title(),
        withFileName.apply(problem.why()),
        problem.since(),
        withFileName.apply(problem.advice()));
  }

  private static List<SinkLine> sinks(Map<String, SinkStatus> sinks, RunSummary summary) {
    List<SinkLine> lines = new ArrayList<>();
    sinks.forEach(
        (name, sink) ->
            lines.add(
                new SinkLine(
                    name,
                    sink.isUp(),
                    History.unlessUnknown(sink, sink.lagRecords()),
                    History.unlessUnknown(sink, sink.lagTime().toMillis()),
                    sink.isLagKnown(),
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
