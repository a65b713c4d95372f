package io.cdcsink.internal.engine.progress;

import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Loop;
import java.time.Duration;
import reactor.core.publisher.Mono;

/**
 * Keeps telling the checkpoint store that the pipeline runs, so that nobody resets it meanwhile.
 */
public final class Lease {
  private static final Duration TERM = Duration.ofSeconds(15);
  private static final Duration RENEWAL = Duration.ofSeconds(5);

  private final Plan plan;
  private final Loop loop;
  private boolean held;

  public Lease(Plan plan, Loop loop) {
    this.plan = plan;
    this.loop = loop;
  }

  public void take() {
    held = true;
    renew();
  }

  /** A failure is left to the commits to report. */
  private void renew() {
    if (held && plan.checkpoints() != null) {
      loop.call(
          () -> leaseFor(TERM),
          done -> loop.after(RENEWAL, this::renew),
          e -> loop.after(RENEWAL, this::renew));
    }
  }

  /** Never fails. */
  public Mono<Void> release() {
    boolean wasHeld = held;
    held = false;
    return wasHeld ? leaseFor(Duration.ZERO).onErrorComplete() : Mono.empty();
  }

  private Mono<Void> leaseFor(Duration term) {
    CheckpointStore store = plan.checkpoints();
    return store == null
        ? Mono.empty()
        : loop.within(Duration.ofSeconds(1), () -> store.lease(plan.name(), term));
  }
}
