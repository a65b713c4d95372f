package io.cdcsink.testkit.internal;

import io.cdcsink.testkit.server.PostgresServer;
import java.nio.file.Path;

/** Servers that Maven cannot download. Only the system checks use them. */
public final class SystemServers {
  private SystemServers() {}

  /** The build's PostgreSQL 18, with pgvector and PostGIS. */
  public static PostgresServer postgres() {
    String home = System.getenv("CDCSINK_POSTGRES_HOME");
    if (home == null) {
      throw new IllegalStateException(
          "Set CDCSINK_POSTGRES_HOME to a folder with PostgreSQL 18, pgvector and PostGIS, as .ci/run does");
    }
    return PostgresServer.shared(Path.of(home));
  }
}
