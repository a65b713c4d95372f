package io.cdcsink.testkit.server;

import org.jspecify.annotations.Nullable;

/** A real server for tests. A shared one serves the whole build, so it cannot be stopped. */
public abstract class Server implements AutoCloseable {
  private final @Nullable ServerProcess process;

  Server(@Nullable ServerProcess process) {
    this.process = process;
  }

  /** Kills a server of one's own with SIGKILL, and keeps its data. */
  public final void kill() {
    own().kill();
  }

  /**
   * Kills it if it is running, starts it on the same port and data, and waits until it is ready.
   */
  public final void restart() {
    own().kill();
    own().start();
  }

  /** Kills a server of one's own and removes its data. Does nothing to a shared one. */
  @Override
  public final void close() {
    if (process != null) {
      process.close();
    }
  }

  private ServerProcess own() {
    if (process == null) {
      throw new IllegalStateException("A shared server cannot be stopped. Start one of your own");
    }
    return process;
  }
}
