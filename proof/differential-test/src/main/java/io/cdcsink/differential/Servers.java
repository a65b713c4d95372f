package io.cdcsink.differential;

import io.cdcsink.differential.database.MariaDbSource;
import io.cdcsink.differential.database.PostgresSource;
import io.cdcsink.differential.database.ScratchDatabases;
import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.MariaDbServer;
import io.cdcsink.testkit.server.RedisServer;
import org.jspecify.annotations.Nullable;

/** The servers that all seeds share. Thread-safe. */
final class Servers implements AutoCloseable {
  final ElasticsearchServer elasticsearch = ElasticsearchServer.shared();
  final RedisServer redis = RedisServer.shared();
  final ScratchDatabases postgres = new ScratchDatabases();
  private @Nullable MariaDbServer mariaDb;

  SourceDatabase newSource(Dialect dialect, String name) {
    return switch (dialect) {
      case POSTGRES -> new PostgresSource(postgres, name);
      case MARIADB -> new MariaDbSource(mariaDb(), name);
    };
  }

  private synchronized MariaDbServer mariaDb() {
    if (mariaDb == null) {
      mariaDb = MariaDbServer.start();
    }
    return mariaDb;
  }

  @Override
  public synchronized void close() {
    postgres.close();
    if (mariaDb != null) {
      mariaDb.close();
    }
  }
}
