package io.cdcsink.operations.internal.backfill;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.source.ExactRows;
import io.cdcsink.operations.internal.source.Rewrite;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.operations.internal.source.WriteResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Writes the session's tables to its sinks. The caller's thread reads pages, a second thread shapes
 * them, and each sink has as many writes in flight as it has lanes.
 */
public final class Fill implements AutoCloseable {
  private static final int REASONS = 10;
  private static final String DONE = "done";

  private final SourceSession session;
  private final Job job;
  private final Scheduler shaper = Schedulers.newSingle("cdcsink-backfill", true);
  private final Deque<Sent> inFlight = new ArrayDeque<>();
  private final int maxInFlight;
  private final long total;
  private long waiting;

  /** A page on its way, with a write for each sink. */
  private record Sent(ExactRows rows, Map<OpenCopy, CompletableFuture<WriteResult>> writes) {}

  /** What to do with a row that may succeed later, as when its parent row is not there yet. */
  private enum Waiting {
    POSTPONE_TABLE,
    GO_ON,
    GIVE_UP
  }

  public Fill(SourceSession session, Job job) {
    this.session = session;
    this.job = job;
    total = session.estimatedRows();
    maxInFlight =
        session.copies().stream()
            .mapToInt(copy -> copy.view().delivery().lanes())
            .min()
            .orElseThrow();
  }

  /** Tables whose rows wait for other rows are gone through again, for as long as that helps. */
  public void run() {
    session
        .copies()
        .forEach(copy -> copy.withMarks(marks -> marks.noteRowsFromSource(session.tablesOf(copy))));
    long waited = Long.MAX_VALUE;
    for (int pass = 0; !unfinished().isEmpty(); pass++) {
      List<SourceTable> tables = unfinished();
      boolean helped = waiting < waited;
      waited = pass > 1 ? waiting : Long.MAX_VALUE;
      waiting = 0;
      for (SourceTable table : tables) {
        fill(table, pass == 0 ? Waiting.POSTPONE_TABLE : helped ? Waiting.GO_ON : Waiting.GIVE_UP);
      }
    }
  }

  private List<SourceTable> unfinished() {
    return session.tables().stream()
        .filter(table -> !DONE.equals(job.get(cursorOf(table))))
        .toList();
  }

  private static String cursorOf(SourceTable table) {
    return "cursor " + table.table();
  }

  private void fill(SourceTable table, Waiting policy) {
    long waitingBefore = waiting;
    String cursor = job.get(cursorOf(table));
    boolean more = true;
    while (more || !inFlight.isEmpty()) {
      if (more) {
        ExactRows rows = ExactRows.read(session, table, cursor);
        cursor = rows.page().next();
        if (inFlight.size() == maxInFlight + 1) {
          finish(table, inFlight.remove(), policy, waitingBefore);
        }
        inFlight.add(send(table, rows));
        more = cursor != null && !(policy == Waiting.POSTPONE_TABLE && waiting > waitingBefore);
      }
      while (!inFlight.isEmpty()
          && (!more || inFlight.element().writes.values().stream().allMatch(Future::isDone))) {
        finish(table, inFlight.remove(), policy, waitingBefore);
      }
    }
    save();
  }

  /** A cursor must not pass rows that a sink has only staged. */
  private void save() {
    session.copies().forEach(OpenCopy::commit);
    job.save();
  }

  private boolean isSaveDue() {
    return session.copies().stream().anyMatch(OpenCopy::isFull)
        || (job.isSaveDue()
            && session.copies().stream().noneMatch(copy -> copy.wantsMore(job.sinceSave())));
  }

  private Sent send(SourceTable table, ExactRows rows) {
    Map<OpenCopy, CompletableFuture<WriteResult>> writes = new LinkedHashMap<>();
    for (OpenCopy copy : session.copiesOf(table)) {
      writes.put(
          copy,
          Mono.fromSupplier(() -> WriteResult.of(session, copy, rows.exact()))
              .subscribeOn(shaper)
              .flatMap(write -> copy.staged(write).subscribeOn(Schedulers.parallel()))
              .toFuture());
    }
    return new Sent(rows, writes);
  }

  /**
   * The cursor passes a page once all its rows are settled, and so stays before a row that waits.
   */
  private void finish(SourceTable table, Sent page, Waiting policy, long waitingBefore) {
    Map<String, Long> counts = new HashMap<>(Map.of("rows", (long) page.rows.page().rows().size()));
    page.writes.forEach(
        (copy, write) -> {
          WriteResult result = resultOf(write);
          List<Change> again = new ArrayList<>(page.rows.changing());
          again.addAll(result.refused().keySet());
          if (!again.isEmpty()) {
            // The user's mappings are called from one thread at a time.
            inFlight.forEach(later -> later.writes.values().forEach(Fill::resultOf));
          }
          Rewrite rewrite = Rewrite.of(session, table, copy, again);
          result.failed().putAll(rewrite.failed());
          counts.put("written " + copy.name(), result.written().size() + rewrite.written());
          counts.put("busy " + copy.name(), rewrite.busy());
          counts.put("failed " + copy.name(), (long) result.failed().size());
          result.failed().forEach((row, cause) -> failed(copy, row, cause, policy));
        });
    if (waiting == waitingBefore) {
      counts.forEach(job::add);
      job.put(cursorOf(table), requireNonNullElse(page.rows.page().next(), DONE));
    }
    session.pace().progress().at("backfilling", job.count("rows"), total);
    if (isSaveDue()) {
      save();
    }
  }

  private static WriteResult resultOf(CompletableFuture<WriteResult> write) {
    return requireNonNull(Mono.fromFuture(write, true).block());
  }

  private void failed(OpenCopy copy, Change row, CdcException cause, Waiting policy) {
    if (cause instanceof RetryLaterException && policy != Waiting.GIVE_UP) {
      waiting++;
    } else {
      job.note(
          "reason ",
          "Sink %s could not take some rows of %s: %s."
              .formatted(copy.name(), row.table(), SinkView.reason(cause)),
          REASONS);
    }
  }

  public long rows() {
    return job.count("rows");
  }

  public long written(OpenCopy copy) {
    return job.count("written " + copy.name());
  }

  public long busy(OpenCopy copy) {
    return job.count("busy " + copy.name());
  }

  public long failed(OpenCopy copy) {
    return job.count("failed " + copy.name());
  }

  /** Why rows failed, in whole sentences. */
  public Set<String> reasons() {
    return job.under("reason ").keySet();
  }

  @Override
  public void close() {
    inFlight.forEach(page -> page.writes.values().forEach(write -> write.cancel(false)));
    shaper.dispose();
  }
}
