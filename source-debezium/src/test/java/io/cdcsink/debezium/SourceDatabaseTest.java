package io.cdcsink.debezium;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.shape.Mappings;
import io.cdcsink.source.database.RowPage;
import io.cdcsink.testkit.server.PostgresServer;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Rows that are read beside real Debezium's stream. */
class SourceDatabaseTest {
  private final Shop shop = new Shop(PostgresServer.shared(), 5);

  @AfterEach
  void close() {
    shop.close();
  }

  private SourceTables tables() {
    return SourceTables.open(
        Plan.of(CdcPipeline.from(shop.source().build()).to(shop.sink)), List.of());
  }

  @Test
  void aPageRanksBelowEveryChangeThatItDoesNotShow() throws Exception {
    shop.catchUp(shop.source());
    try (SourceTables tables = tables();
        Connection early = shop.database.connect();
        Connection late = shop.database.connect()) {
      SourceTable items = tables.table(tables.called("items").get(0));
      early.setAutoCommit(false);
      early.createStatement().execute("UPDATE items SET stock = 1 WHERE id = 1");
      // A commit flushes the open transaction's change, which is then below the log's end.
      shop.database.execute("UPDATE items SET stock = 2 WHERE id = 2");
      var reading = CompletableFuture.supplyAsync(() -> items.read(null, 3, 1 << 20));
      String waiting =
          "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND query LIKE '%%pg_locks%%' AND query_start > '%s'";
      Shop.soon().until(() -> !shop.database.query(waiting.formatted("-infinity")).isEmpty());
      String first = shop.database.query("SELECT clock_timestamp() t").get(0).text("t");
      Shop.soon().until(() -> !shop.database.query(waiting.formatted(first)).isEmpty());
      late.setAutoCommit(false);
      late.createStatement().execute("UPDATE items SET stock = 3 WHERE id IN (3, 5)");
      assertThat(reading).isNotDone();
      early.commit();

      RowPage page = reading.get(1, TimeUnit.MINUTES);
      shop.database.execute("UPDATE items SET stock = 4 WHERE id = 4");
      RowPage rest = items.read(page.next(), 3, 1 << 20);
      late.commit();
      shop.catchUp(shop.source());

      assertThat(page.rows()).extracting(row -> row.row().get("stock")).containsExactly(1L, 2L, 0L);
      assertThat(rest.rows()).extracting(row -> row.row().get("stock")).containsExactly(4L, 0L);
      assertThat(rest.next()).isNull();
      assertThat(page.rows()).extracting(Change::version).containsOnly(page.version());
      Map<String, Change> streamed =
          shop.sent(Operation.UPDATE).stream().collect(toMap(c -> c.key().id(), c -> c));
      assertThat(streamed.get("2").version()).isLessThan(page.version());
      assertThat(streamed.get("3").version()).isGreaterThan(page.version());
      assertThat(streamed.get("5").version()).isGreaterThan(rest.version());
      assertThat(streamed.get("4").version()).isLessThan(rest.readUpTo());
      assertThat(page.rows().get(0).table()).isEqualTo(streamed.get("1").table());

      // Once the source is quiet, a new read outranks all that was streamed, so it can repair.
      assertThat(items.lookUp(List.of()).page().version())
          .isGreaterThan(Collections.max(streamed.values().stream().map(Change::version).toList()));

      shop.database.execute("DELETE FROM items WHERE id = 2");
      SourceTable.Found found =
          items.lookUp(List.of(Key.of("id", 1L), Key.ofText("2"), Key.ofText("none")));
      assertThat(found.page().rows()).extracting(row -> row.key().id()).containsExactly("1");
      assertThat(found.deletes()).extracting(row -> row.key().id()).containsExactly("2", "none");

      shop.database.execute("ALTER TABLE items ADD COLUMN tier int DEFAULT 9");
      assertThat(items.read(null, 1, 1).rows().get(0).row().get("tier")).isEqualTo(9L);
    }
  }

  @Test
  void aKeyChangeBesideALargeValueIsCompletedAndRedacted() {
    shop.database.execute(
        """
        CREATE TABLE notes (id int PRIMARY KEY, body text STORAGE EXTERNAL, secret text STORAGE EXTERNAL);
        INSERT INTO notes SELECT n, repeat('b', 9000), repeat('s', 9000) FROM generate_series(1, 2) n""");
    CdcPipeline pipeline =
        Shop.pipeline(shop.source().tables("notes").stopAtEnd().build())
            .map(Mappings.drop("secret"))
            .to(shop.sink);
    pipeline.run().block(Duration.ofMinutes(2));
    shop.database.execute("UPDATE notes SET id = id + 10");
    shop.database.execute("DELETE FROM notes WHERE id = 12");

    pipeline.run().block(Duration.ofMinutes(2));

    assertThat(shop.sink.rows("notes"))
        .containsExactly(Map.entry("11", Row.of(Map.of("id", 11L, "body", "b".repeat(9000)))));
  }
}
