package io.cdcsink.crashtest.harness;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The harness's blocking. */
public final class Waits {
  private static final Duration LIMIT = Duration.ofMinutes(5);

  private Waits() {}

  /** Thrown when what should have happened by itself did not. */
  public static final class Stuck extends RuntimeException {
    private static final long serialVersionUID = 1;

    Stuck(String what) {
      super("waited " + LIMIT.toMinutes() + " minutes for " + what);
    }
  }

  public static void until(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new Stuck(what);
      }
      pause(100);
    }
  }

  public static void pause(long millis) {
    long end = System.nanoTime() + Duration.ofMillis(millis).toNanos();
    while (end - System.nanoTime() > 0) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  /** Starts a thread that does not keep the JVM alive. */
  public static Thread inBackground(String name, Runnable work) {
    var thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
