package io.cdcsink.cli.internal.run;

import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;

/**
 * Makes Ctrl-C and SIGTERM a request to stop, so that the process ends with the work's own status.
 */
final class GracefulExit {
  private GracefulExit() {}

  static int around(Runnable stop, IntSupplier work) {
    var status = new CompletableFuture<Integer>();
    var hook =
        new Thread(
            () -> {
              stop.run();
              Runtime.getRuntime().halt(status.join());
            });
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      status.complete(work.getAsInt());
      return status.join();
    } finally {
      status.complete(1);
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException signalled) {
        // The hook is running, and ends the process.
      }
    }
  }
}
