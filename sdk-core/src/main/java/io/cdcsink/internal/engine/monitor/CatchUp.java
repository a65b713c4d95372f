package io.cdcsink.internal.engine.monitor;

import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.runtime.Loop;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** One caller's wait until every sink has the records that the source held when the wait began. */
public final class CatchUp {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  /**
   * A source's ends are a second or so old, so those from the start of the wait show after this.
   */
  private static final Duration SETTLING = Duration.ofSeconds(2);

  private final Supplier<List<Ledger>> owned;
  private final Supplier<Map<String, Long>> endOffsets;
  private final BooleanSupplier isUp;
  private final Supplier<Instant> lastRecords;
  private final Loop loop;
  private final Map<String, Long> targets = new HashMap<>();
  private Instant upSince;
  private volatile boolean cancelled;

  /** {@code lastRecords} is when the run last had records that were not in a ledger. */
  public CatchUp(
      Supplier<List<Ledger>> owned,
      Supplier<Map<String, Long>> endOffsets,
      BooleanSupplier isUp,
      Supplier<Instant> lastRecords,
      Loop loop) {
    this.owned = owned;
    this.endOffsets = endOffsets;
    this.isUp = isUp;
    this.lastRecords = lastRecords;
    this.loop = loop;
    upSince = loop.now();
  }

  /** Gives no signal if the run ends first. */
  public Mono<Void> await() {
    return Mono.create(
        reply -> {
          reply.onCancel(() -> cancelled = true);
          loop.post(() -> check(reply));
        });
  }

  private void check(MonoSink<Void> reply) {
    if (isCaughtUp()) {
      reply.success();
    } else if (!cancelled) {
      loop.after(INTERVAL, () -> check(reply));
    }
  }

  private boolean isCaughtUp() {
    Instant settled = loop.now().minus(SETTLING);
    if (!isUp.getAsBoolean()) {
      upSince = loop.now();
    }
    if (upSince.isAfter(settled)) {
      return false;
    }
    endOffsets.get().forEach(targets::putIfAbsent);
    // A source that knows no end has to fall quiet.
    boolean quiet = !lastRecords.get().isAfter(settled);
    return owned.get().stream()
        .allMatch(
            ledger -> {
              Long end = targets.get(ledger.partition());
              return end == null ? quiet && ledger.isDrained() : ledger.hasFinished(end);
            });
  }
}
