package io.cdcsink.operations.internal.verify;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Version;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.operations.internal.source.StreamLag;
import io.cdcsink.operations.internal.source.WaitingChanges;
import io.cdcsink.source.database.RowPage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One comparison of a session's copies with the source database, page by page. */
public final class SourceVerification {
  private static final long MAX_PENDING_BYTES = 32 << 20;

  /** Waiting for the stream takes up about one part in so many of the time. */
  private static final int WORK_PER_WAIT = 10;

  private static final String KIND = "verification";
  private static final String DONE = "done";

  private final SourceSession session;
  private final Repairs repairs;
  private final Job job;
  private final StreamLag lag;
  private final List<SourceComparison> comparisons = new ArrayList<>();
  private Duration lastWait = Duration.ZERO;

  public SourceVerification(SourceSession session, Repairs repairs) {
    this.session = session;
    this.repairs = repairs;
    job = session.job(KIND, repairs);
    lag = new StreamLag(session);
  }

  /** Once the copies have been mended or checked, the findings from before a kill are stale. */
  public static void forgetUnfinished(SourceSession session) {
    for (boolean rewrite : List.of(false, true)) {
      session.forgetJob(KIND, new Repairs(rewrite, false));
      session.forgetJob(KIND, new Repairs(rewrite, true));
    }
  }

  public Verification run(List<String> caveats) {
    boolean isFromStart = job.under("cursor ").isEmpty();
    try (var waiting = new WaitingChanges(session, lag)) {
      RowPage began = session.now();
      session
          .copies()
          .forEach(
              copy ->
                  comparisons.add(new SourceComparison(session, copy, job, lag, waiting, began)));
      long total = session.estimatedRows();
      session.tables().forEach(table -> compare(table, total, waiting));
      Map<String, Verification.CopyReport> copies = new LinkedHashMap<>();
      comparisons.forEach(
          each -> copies.put(each.copy().name(), each.conclude(isFromStart, repairs, caveats)));
      if (!isFromStart) {
        caveats.add(
            "This went on from a verification that was cut short, and counts that one's rows too.");
      }
      caveats.addAll(session.caveats());
      if (lag.isStalled() || !session.isRunning()) {
        noteStop(copies.values(), waiting, caveats);
      }
      forgetUnfinished(session);
      return new Verification(
          job.count("rows"), Collections.unmodifiableMap(copies), List.copyOf(caveats));
    } finally {
      comparisons.forEach(SourceComparison::close);
    }
  }

  private void noteStop(
      Collection<Verification.CopyReport> copies, WaitingChanges waiting, List<String> caveats) {
    if (waiting.areKnown() && copies.stream().anyMatch(copy -> copy.inFlight() > 0)) {
      caveats.add(
          "The pipeline is not running. The rows in flight have changes that wait in its log.");
    } else if (!waiting.areKnown() && copies.stream().anyMatch(copy -> copy.left() > 0)) {
      caveats.add(
          "The pipeline is %s, so changes that it has not applied yet count as wrong rows."
              .formatted(lag.isStalled() ? "making no progress" : "not running"));
    }
  }

  private void compare(SourceTable table, long total, WaitingChanges waiting) {
    List<SourceComparison> takers =
        comparisons.stream().filter(each -> each.copy().view().takes(table.table())).toList();
    String name = "cursor " + table.table();
    while (!DONE.equals(job.get(name))) {
      RowPage page = session.read(table, job.get(name));
      takers.forEach(each -> each.compare(page.rows()));
      job.put(name, requireNonNullElse(page.next(), DONE));
      job.add("rows", page.rows().size());
      session.pace().progress().at("comparing", job.count("rows"), total);
      if (page.next() == null || isTimeToSettle(takers)) {
        settle(table, takers, waiting);
        job.save();
      }
    }
  }

  private boolean isTimeToSettle(List<SourceComparison> takers) {
    long pendingBytes = takers.stream().mapToLong(SourceComparison::pendingBytes).sum();
    return pendingBytes > MAX_PENDING_BYTES
        || (job.isSaveDue()
            && (pendingBytes == 0
                || job.sinceSave().compareTo(lastWait.multipliedBy(WORK_PER_WAIT)) > 0));
  }

  private void settle(SourceTable table, List<SourceComparison> takers, WaitingChanges waiting) {
    long began = System.nanoTime();
    while (takers.stream().anyMatch(SourceComparison::hasPending)) {
      Version shown = table.lookUp(List.of()).page().readUpTo();
      boolean hasCaughtUp = lag.awaitPassing(shown);
      if (!hasCaughtUp && waiting.areKnown()) {
        waiting.readUpTo(shown);
      }
      lastWait = Duration.ofNanos(System.nanoTime() - began);
      takers.forEach(each -> each.settle(table, hasCaughtUp, repairs));
    }
  }
}
