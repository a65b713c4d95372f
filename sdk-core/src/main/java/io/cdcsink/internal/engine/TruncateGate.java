package io.cdcsink.internal.engine;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Guard;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/**
 * Makes a truncate a barrier: it is sent alone, after the changes before it and before the rest.
 */
final class TruncateGate {
  private final Context context;
  private final SinkContext sink;
  private final Deque<Queued> behind = new ArrayDeque<>();
  private @Nullable Pending truncate;
  private Disposable call = () -> {};
  private boolean failed;

  private record Queued(Change change, Receipt receipt) {}

  TruncateGate(Context context, SinkContext sink) {
    this.context = context;
    this.sink = sink;
  }

  void close(Pending pending) {
    truncate = pending;
  }

  boolean isClosed() {
    return truncate != null || !behind.isEmpty();
  }

  boolean isTruncating() {
    return truncate != null && truncate.inFlight;
  }

  boolean hasFailed() {
    return failed;
  }

  void add(Change change, Receipt receipt) {
    behind.add(new Queued(change, receipt));
  }

  /** Once the truncate is done, admits what queued behind it, up to the next one. */
  void letThrough(BiPredicate<Change, Receipt> admit) {
    while (truncate == null && !behind.isEmpty() && !failed) {
      Queued next = behind.remove();
      failed = !admit.test(next.change, next.receipt);
    }
  }

  /** Sends the truncate, if there is one and nothing that must come before it is left. */
  void sendTruncate(List<LaneWriter> writers) {
    Pending pending = truncate;
    if (pending == null
        || writers.stream().anyMatch(writer -> writer.isBusy() || writer.hasStoppedRun())) {
      return;
    }
    // A held change of this table must not be written after it.
    Predicate<Pending> sameTable = held -> held.id.table().equals(pending.id.table());
    if (!sink.route().sink().wantsEveryChange()) {
      Predicate<Pending> removed =
          sameTable.and(held -> !Guard.of(held.newest().change).refuses(pending.change));
      writers.forEach(writer -> writer.lane().extract(removed, held -> held.yieldAllTo(pending)));
    } else if (writers.stream().anyMatch(writer -> writer.lane().holds(sameTable))) {
      return;
    }
    pending.inFlight = true;
    // No time limit: emptying a large table is slow, and a sink limits its own requests.
    call =
        context.persist(
            sink.component(),
            () ->
                Loop.safely(() -> sink.route().sink().truncate(pending.change))
                    .subscribeOn(context.loop().writers())
                    .onErrorMap(
                        BadChangeException.class, e -> new SetupException(Failures.reason(e)))
                    .then(Mono.<SetupException>empty())
                    .onErrorResume(SetupException.class, Mono::just),
            this::finish);
  }

  private void finish(@Nullable SetupException failure) {
    if (truncate == null) {
      return;
    }
    if (failure != null) {
      // Going on would leave the whole table wrong, so a truncate is never a dead letter.
      failed = true;
      context.fail().accept(Failures.ofSink(sink.name(), failure));
      return;
    }
    truncate.settle(Fate.APPLIED);
    truncate = null;
    // A sink with no guards has lost rows that a replay must be allowed to write again.
    if (sink.recent() != null) {
      sink.recent().clear();
    }
  }

  /**
   * The lanes have given up these partitions' earlier changes, which the later ones must not pass.
   */
  void abandonOrphans() {
    abandon(
        pending -> !pending.inFlight && pending.isOrphan(),
        receipt -> receipt.ledger().isDropped());
  }

  void abandonAll() {
    call.dispose();
    abandon(pending -> true, receipt -> true);
  }

  private void abandon(Predicate<Pending> whichTruncate, Predicate<Receipt> whichBehind) {
    if (truncate != null && whichTruncate.test(truncate)) {
      truncate.settle(Fate.UNFINISHED);
      truncate = null;
    }
    behind.stream()
        .map(Queued::receipt)
        .filter(whichBehind)
        .forEach(receipt -> receipt.settle(Fate.UNFINISHED));
    behind.removeIf(queued -> whichBehind.test(queued.receipt));
  }
}
