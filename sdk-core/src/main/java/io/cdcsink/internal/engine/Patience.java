package io.cdcsink.internal.engine;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Decides when a change that may succeed later has been tried enough. */
final class Patience {
  /**
   * Once all input is read and nothing has moved for this long, what it waits for will not come.
   */
  private static final Duration STANDSTILL = Duration.ofSeconds(5);

  private final Context context;
  private final int maxAttempts;
  private @Nullable Instant lastMoveAfterInput;

  Patience(Context context, int maxAttempts) {
    this.context = context;
    this.maxAttempts = maxAttempts;
  }

  void inputEnded() {
    lastMoveAfterInput = context.loop().now();
  }

  void inputResumed() {
    lastMoveAfterInput = null;
  }

  void progressed() {
    if (lastMoveAfterInput != null) {
      lastMoveAfterInput = context.loop().now();
    }
  }

  boolean allowsMoreThan(int attempts) {
    boolean standstill =
        lastMoveAfterInput != null
            && attempts > 2
            && lastMoveAfterInput.plus(STANDSTILL).isBefore(context.loop().now())
            && context.outages().isEmpty();
    return attempts < maxAttempts && !standstill;
  }
}
