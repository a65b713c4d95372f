package io.cdcsink.testkit.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A real server for tests. A shared one serves the whole build, so it cannot be stopped. */
public abstract class Server implements AutoCloseable {
  private final @Nullable ServerProcess process;

  Server(@Nullable ServerProcess process) {
    this.process = process;
  }

  /**
   * A port for a listener, which this build gives to no other. The port lies below the ports that
   * the system hands out, so no connection takes the port while its server starts or restarts.
   */
  public static int freePort() {
    IOException last = null;
    for (int tries = 0; tries < 100; tries++) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 20_000);
      try {
        Files.createFile(Workspace.root().resolve(port + ".port"));
        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        return port;
      } catch (IOException taken) {
        last = taken;
      }
    }
    throw new IllegalStateException("No port from 10000 to 20000 is free", last);
  }

  /** Kills a server of one's own with SIGKILL, and keeps its data. */
  public final void kill() {
    own().kill();
  }

  /**
   * Kills the server if it is running, starts it on the same port and data, and waits until it is
   * ready.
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
