package io.cdcsink.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Row;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PostgresServerTest {
  @Test
  void aSecuredServerKeepsItsRowsAcrossAKill() {
    try (PostgresServer server = PostgresServer.startSecured(Map.of())) {
      PostgresDatabase database = server.newDatabase();
      database.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (7)");

      server.restart();

      assertThat(database.rows("t", List.of("id"))).containsOnlyKeys("7");
      assertThat(
              database.query(
                  "SELECT ssl, current_setting('fsync') fsync, current_setting('wal_level') wal"
                      + " FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
          .containsExactly(Row.of(Map.of("ssl", true, "fsync", "on", "wal", "logical")));
    }
  }
}
