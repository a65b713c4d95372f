package io.cdcsink.operations.internal.deadletters;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.Backlog;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.Progress;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One redrive. It changes the queue only once all its letters have been sent. */
public final class Redrive implements AutoCloseable {
  private static final String MAY_BE_NEEDED =
      "a newer change of its row came first, and may have left out some of its columns. Snapshot"
          + " the row again or run verify --repair, then discard the letter";

  private static final int DOCUMENTS_AT_ONCE = 5_000;

  private final PipelineView pipeline;
  private final Progress progress;
  private final RedriveRun chosen;
  private final KeptLetters kept = new KeptLetters();
  private final Map<@Nullable String, BitSet> failedBySink = new HashMap<>();
  private final BitSet mended = new BitSet();
  private final BitSet failedAgain = new BitSet();
  private final @Nullable DocumentsView documents;
  private final List<DeadLetter> unmarked = new ArrayList<>();
  private long marked;
  private long refused;

  public Redrive(PipelineView pipeline, Progress progress) {
    this.pipeline = pipeline;
    this.progress = progress;
    documents = pipeline.documents();
    chosen = new RedriveRun(pipeline);
  }

  public void keep(String json) {
    kept.add(json);
  }

  public void add(DeadLetter letter, String json) {
    if (documents != null && documents.isDocument(letter)) {
      unmarked.add(letter);
      if (unmarked.size() == DOCUMENTS_AT_ONCE) {
        markDocuments();
      }
      return;
    }
    List<SinkView> sinks = Letters.sinksOf(pipeline, letter);
    if (sinks.isEmpty() || sinks.stream().anyMatch(sink -> hasForgotten(sink.sink(), letter))) {
      refused++;
      keep(json);
    } else {
      chosen.add(letter, chosen.size() + 1);
    }
  }

  /** A document is rendered anew, and gets a new letter if it fails again. */
  private void markDocuments() {
    if (documents != null && !unmarked.isEmpty()) {
      documents.renderAgain(unmarked);
      marked += unmarked.size();
      unmarked.clear();
    }
  }

  /** A newer delete's tombstone may have been purged, and the row would come back. */
  private static boolean hasForgotten(Sink sink, DeadLetter letter) {
    Change change = letter.change();
    Instant made = requireNonNullElse(change == null ? null : change.sourceTime(), letter.time());
    Duration retention = sink.retention();
    return retention != null && made.plus(retention).isBefore(Instant.now());
  }

  /** Sends the letters, rewrites the queue, and gives what became of the changes by sink. */
  public Map<String, SinkSummary> run(Backlog backlog) {
    markDocuments();
    if (chosen.size() == 0) {
      if (marked > 0) {
        kept.replace(backlog);
      }
      return Map.of();
    }
    RunSummary summary = chosen.run(this::keepFailed, progress);
    mendStale();
    kept.replace(backlog);
    failedBySink.values().forEach(failedAgain::or);
    mended.andNot(failedAgain);
    return summary.sinks();
  }

  public long resolved() {
    return marked + chosen.size() - failedAgain();
  }

  public long mended() {
    return mended.cardinality();
  }

  public long failedAgain() {
    return failedAgain.cardinality();
  }

  public long refused() {
    return refused;
  }

  private void mendStale() {
    try (var stale = new StaleLetters();
        var again = new RedriveRun(pipeline)) {
      chosen.forEachStale((letter, number) -> stale.add(number, letter));
      stale.readLog(pipeline, progress);
      stale.forEachNeeded(
          (whole, number) -> {
            again.add(whole, number);
            mended.set(Math.toIntExact(number));
          },
          this::keepStale);
      if (again.size() > 0) {
        var unused = again.run(this::keepFailed, progress);
        again.forEachStale(this::keepStale);
      }
    }
  }

  private void keepStale(DeadLetter letter, long number) {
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
