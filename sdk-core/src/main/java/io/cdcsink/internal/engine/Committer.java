package io.cdcsink.internal.engine;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.SourceReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Commits the ledgers' checkpoints, to the store and then to the source, one commit at a time. */
final class Committer {
  private static final String COMPONENT = "committing checkpoints";
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final Duration LAST_RETRY = Duration.ofMillis(200);

  /** One refused commit is what every rebalance looks like. */
  private static final int FAILURES_TO_REPORT = 3;

  private final Context context;
  private final SourceReader reader;
  private final Partitions partitions;
  private Disposable call = () -> {};
  private Disposable timer = () -> {};
  private boolean due = true;
  private boolean committing;
  private boolean finishing;
  private int failures;
  private volatile Instant lastCurrent;
  private @Nullable CdcException lastFailure;

  Committer(Context context, SourceReader reader, Partitions partitions) {
    this.context = context;
    this.reader = reader;
    this.partitions = partitions;
    lastCurrent = context.loop().now();
  }

  /** From now on, commits without waiting for the interval. */
  void finish() {
    finishing = true;
    due = true;
  }

  /** Commits without waiting out the interval, unless it is longer than that of the marks. */
  void marksMoved() {
    Duration interval = context.plan().timing().checkpointInterval();
    due |= failures == 0 && (finishing || interval.compareTo(MarkKeeper.IDLE_CHECK) <= 0);
  }

  /** When a checkpoint last moved, or nothing was left for one to pass. */
  Instant lastCurrent() {
    return lastCurrent;
  }

  /** A commit that the store answers late must not go on to a source that has closed. */
  void abandon() {
    call.dispose();
  }

  boolean isDone() {
    return lastFailure instanceof SetupException
        || (!committing && Ledger.uncommitted(partitions.ledgers()).isEmpty());
  }

  String whyNotDone() {
    return lastFailure == null ? "there was no answer" : Failures.reason(lastFailure);
  }

  void advance() {
    if (!due || committing || lastFailure instanceof SetupException) {
      return;
    }
    due = false;
    List<Ledger> ledgers = partitions.ledgers();
    Map<String, Checkpoint> checkpoints = Ledger.uncommitted(ledgers);
    if (checkpoints.isEmpty()) {
      succeeded(ledgers, checkpoints);
      return;
    }
    committing = true;
    call =
        context
            .loop()
            .call(
                () -> context.loop().within(TIMEOUT, () -> commit(checkpoints)),
                done -> succeeded(ledgers, checkpoints),
                this::failed);
  }

  private Mono<Void> commit(Map<String, Checkpoint> checkpoints) {
    CheckpointStore store = context.plan().checkpoints();
    Mono<Void> stored =
        store == null ? Mono.empty() : store.save(context.plan().name(), checkpoints);
    return stored.then(Mono.defer(() -> reader.commit(checkpoints)));
  }

  private void succeeded(List<Ledger> ledgers, Map<String, Checkpoint> checkpoints) {
    for (Ledger ledger : ledgers) {
      Checkpoint checkpoint = checkpoints.get(ledger.partition);
      if (checkpoint != null) {
        ledger.committed(checkpoint);
      }
    }
    if (!checkpoints.isEmpty() || ledgers.stream().allMatch(Ledger::isDrained)) {
      lastCurrent = context.loop().now();
    }
    failures = 0;
    lastFailure = null;
    context.outages().ended(COMPONENT, Context.WHOLE);
    scheduleNext();
  }

  private void failed(CdcException failure) {
    lastFailure = failure;
    if (failure instanceof SetupException) {
      context.fail().accept(failure);
    } else if (++failures >= FAILURES_TO_REPORT) {
      context.outages().began(COMPONENT, Context.WHOLE, failure);
    }
    scheduleNext();
  }

  private void scheduleNext() {
    committing = false;
    Duration wait = finishing ? LAST_RETRY : context.plan().timing().checkpointInterval();
    timer.dispose();
    timer = context.loop().after(wait, () -> due = true);
  }
}
