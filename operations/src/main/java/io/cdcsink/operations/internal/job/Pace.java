package io.cdcsink.operations.internal.job;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.operations.Progress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Keeps long work to a number of rows a second, and tells its progress. For one thread. */
public final class Pace {
  public static final long UNLIMITED = Long.MAX_VALUE;

  private static final long SECOND = Duration.ofSeconds(1).toNanos();
  private static final int STEPS_A_SECOND = 5;

  private final Progress progress;
  private final long rowsPerSecond;
  private long earliest = System.nanoTime();

  public Pace(Progress progress, long rowsPerSecond) {
    this.progress = progress;
    this.rowsPerSecond = rowsPerSecond;
  }

  public Progress progress() {
    return progress;
  }

  /** At most this many, and few enough that limited work is spread over each second. */
  public int rowsPerStep(int most) {
    return (int) Math.max(1, Math.min(most, rowsPerSecond / STEPS_A_SECOND));
  }

  /** Waits until these rows have had their time. A slow step earns no burst afterwards. */
  public void spend(long rows) {
    earliest = Math.max(earliest + rows * SECOND / rowsPerSecond, System.nanoTime());
    pause(Duration.ofNanos(earliest - System.nanoTime()));
  }

  /** Fails if the thread is interrupted, which is how a program cancels the work. */
  public static void pause(Duration time) {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (Thread.currentThread().isInterrupted()) {
      throw new UnavailableException("The work was interrupted. Run it again to go on.");
    }
  }
}
