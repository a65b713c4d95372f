package io.cdcsink.internal.engine;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Makes a truncate a barrier: it is sent alone, after the changes before it and before the rest.
 */
final class TruncateGate {
  private final Context context;
  private final SinkContext sink;
  private final Deque<Queued> behind = new ArrayDeque<>();
  private @Nullable Pending truncate;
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

  boolean isBusy() {
    return isClosed() && !failed;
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

  void sendTruncate() {
    Pending pending = truncate;
    if (pending == null || pending.inFlight) {
      return;
    }
    pending.inFlight = true;
    // No time limit: emptying a large table is slow, and a sink limits its own requests.
    context.persist(
        sink.component(),
        () ->
            Loop.safely(() -> sink.route().sink().truncate(pending.change))
                .subscribeOn(context.loop().writers())
                .onErrorMap(BadChangeException.class, e -> new SetupException(Failures.reason(e)))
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

  void abandonAll() {
    if (truncate != null) {
      truncate.settle(Fate.UNFINISHED);
      truncate = null;
    }
    behind.forEach(queued -> queued.receipt.settle(Fate.UNFINISHED));
    behind.clear();
  }
}
