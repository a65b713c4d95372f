package io.cdcsink.internal.engine.progress;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.source.SourceReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Commits the ledgers' checkpoints, to the store and then to the source, one commit at a time. */
public final class Committer {
  private static final String COMPONENT = Outages.CHECKPOINTS;
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final Duration LAST_RETRY = Duration.ofMillis(200);

  /** Every rebalance refuses one commit, so a single failure is no outage. */
  private static final int FAILURES_TO_REPORT = 3;

  private final Plan plan;
  private final Loop loop;
  private final Outages outages;
  private final Consumer<CdcException> fail;
  private final SourceReader reader;
  private final Supplier<List<Ledger>> owned;
  private Disposable call = () -> {};
  private Disposable timer = () -> {};
  private boolean due = true;
  private boolean committing;
  private boolean finishing;
  private int failures;
  private volatile Instant lastCurrent;
  private @Nullable CdcException lastFailure;

  public Committer(
      Plan plan,
      SourceReader reader,
      Supplier<List<Ledger>> owned,
      Loop loop,
      Outages outages,
      Consumer<CdcException> fail) {
    this.plan = plan;
    this.loop = loop;
    this.outages = outages;
    this.fail = fail;
    this.reader = reader;
    this.owned = owned;
    lastCurrent = loop.now();
  }

  /** From now on, commits without waiting for the interval. */
  public void finish() {
    finishing = true;
    due = true;
  }

  /** Commits without waiting out the interval, unless it is longer than that of the marks. */
  public void marksMoved() {
    Duration interval = plan.timing().checkpointInterval();
    due |= failures == 0 && (finishing || interval.compareTo(MarkKeeper.IDLE_CHECK) <= 0);
  }

  /** When a checkpoint last moved, or nothing was left for one to pass. */
  public Instant lastCurrent() {
    return lastCurrent;
  }

  /** A commit that the store answers late must not go on to a source that has closed. */
  public void abandon() {
    call.dispose();
  }

  public boolean isDone() {
    return lastFailure instanceof SetupException
        || (!committing && Ledger.uncommitted(owned.get()).isEmpty());
  }

  public String whyNotDone() {
    return lastFailure == null ? "there was no answer" : Failures.reason(lastFailure);
  }

  public void advance() {
    if (!due || committing || lastFailure instanceof SetupException) {
      return;
    }
    due = false;
    List<Ledger> ledgers = owned.get();
    Map<String, Checkpoint> checkpoints = Ledger.uncommitted(ledgers);
    if (checkpoints.isEmpty()) {
      succeeded(ledgers, checkpoints);
      return;
    }
    committing = true;
    call =
        loop.call(
            () -> loop.within(TIMEOUT, () -> commit(checkpoints)),
            done -> succeeded(ledgers, checkpoints),
            this::failed);
  }

  private Mono<Void> commit(Map<String, Checkpoint> checkpoints) {
    CheckpointStore store = plan.checkpoints();
    Mono<Void> stored = store == null ? Mono.empty() : store.save(plan.name(), checkpoints);
    return stored.then(Mono.defer(() -> reader.commit(checkpoints)));
  }

  private void succeeded(List<Ledger> ledgers, Map<String, Checkpoint> checkpoints) {
    for (Ledger ledger : ledgers) {
      Checkpoint checkpoint = checkpoints.get(ledger.partition());
      if (checkpoint != null) {
        ledger.committed(checkpoint);
      }
    }
    if (!checkpoints.isEmpty() || ledgers.stream().allMatch(Ledger::isDrained)) {
      lastCurrent = loop.now();
    }
    failures = 0;
    lastFailure = null;
    outages.ended(COMPONENT, Outages.WHOLE);
    scheduleNext();
  }

  private void failed(CdcException failure) {
    lastFailure = failure;
    if (failure instanceof SetupException) {
      fail.accept(failure);
    } else if (++failures >= FAILURES_TO_REPORT) {
      outages.began(COMPONENT, Outages.WHOLE, failure);
    }
    scheduleNext();
  }

  private void scheduleNext() {
    committing = false;
    Duration wait = finishing ? LAST_RETRY : plan.timing().checkpointInterval();
    timer.dispose();
    timer = loop.after(wait, () -> due = true);
  }
}
