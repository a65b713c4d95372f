package io.cdcsink.operations;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.Backlog;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.operations.Results.RedrivenValue;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.RunSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One redrive. It changes the queue only once all its letters have been sent. */
final class Redrive implements AutoCloseable {
  private static final String MAY_BE_NEEDED =
      "a newer change of its row came first, and may have left out some of its columns. Snapshot"
          + " the row again or run verify --repair, then discard the letter";

  private final Plan plan;
  private final Progress progress;
  private final Resending chosen;
  private final KeptLetters kept = new KeptLetters();
  private final Map<@Nullable String, BitSet> failedBySink = new HashMap<>();
  private final BitSet mended = new BitSet();
  private long refused;

  Redrive(Plan plan, Progress progress) {
    this.plan = plan;
    this.progress = progress;
    chosen = new Resending(plan);
  }

  void keep(String json) {
    kept.add(json);
  }

  void add(DeadLetter letter, String json) {
    List<Plan.Route> routes = Routes.of(plan, letter);
    if (routes.isEmpty() || routes.stream().anyMatch(route -> hasForgotten(route.sink(), letter))) {
      refused++;
      keep(json);
    } else {
      chosen.add(letter, chosen.size() + 1);
    }
  }

  /** A newer delete's tombstone may have been purged, and the row would come back. */
  private static boolean hasForgotten(Sink sink, DeadLetter letter) {
    Change change = letter.change();
    Instant made = requireNonNullElse(change == null ? null : change.sourceTime(), letter.time());
    Duration retention = sink.retention();
    return retention != null && made.plus(retention).isBefore(Instant.now());
  }

  DeadLetters.Redriven run(Backlog backlog) {
    if (chosen.size() == 0) {
      return new RedrivenValue(0, 0, 0, refused, Map.of());
    }
    RunSummary summary = chosen.run(this::keepFailed, progress);
    mendOvertaken();
    kept.replace(backlog);
    var failed = new BitSet();
    failedBySink.values().forEach(failed::or);
    mended.andNot(failed);
    return new RedrivenValue(
        chosen.size() - failed.cardinality(),
        mended.cardinality(),
        failed.cardinality(),
        refused,
        summary.sinks());
  }

  private void mendOvertaken() {
    try (var overtaken = new Overtaken();
        var again = new Resending(plan)) {
      chosen.forEachStale((letter, number) -> overtaken.add(number, letter));
      overtaken.readLog(plan, progress);
      overtaken.forEachNeeded(
          (whole, number) -> {
            again.add(whole, number);
            mended.set(Math.toIntExact(number));
          },
          this::keepOvertaken);
      if (again.size() > 0) {
        var unused = again.run(this::keepFailed, progress);
        again.forEachStale(this::keepOvertaken);
      }
    }
  }

  private void keepOvertaken(DeadLetter letter, long number) {
    keepFailed(Letters.failure(letter, MAY_BE_NEEDED), number);
  }

  /** Keeps a letter once for each sink. One that was never decoded is kept for each change. */
  private synchronized void keepFailed(DeadLetter failure, long number) {
    DeadLetter old = DeadLetter.fromJson(chosen.json(number));
    DeadLetter again = Letters.failedAgain(old, failure);
    BitSet failed = failedBySink.computeIfAbsent(again.sink(), sink -> new BitSet());
    boolean wasKept = failed.get(Math.toIntExact(number));
    failed.set(Math.toIntExact(number));
    if (!wasKept || old.change() == null) {
      keep(again.toJson());
    }
  }

  @Override
  public void close() {
    try (kept) {
      chosen.close();
    }
  }
}
