package io.cdcsink.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.testkit.server.PostgresServer;
import org.junit.jupiter.api.Test;

class PublishingTest {

  @Test
  void refusesEveryTableThatItCannotReadWholeOrPublishSafelyAndCreatesNothing() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      shop.create("nothing", "unindexed", "by_other");
      shop.createPartitioned("partly_logged", "whole");
      shop.database.execute(
          """
          CREATE TABLE events (n int) PARTITION BY RANGE (n); ALTER TABLE events REPLICA IDENTITY FULL;
          CREATE TABLE events_all PARTITION OF events DEFAULT;
          ALTER TABLE nothing REPLICA IDENTITY NOTHING;
          CREATE UNIQUE INDEX lost ON unindexed (id);
          ALTER TABLE unindexed REPLICA IDENTITY USING INDEX lost; DROP INDEX lost;
          CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE);
          ALTER TABLE by_other ALTER stock SET NOT NULL; CREATE UNIQUE INDEX other ON by_other (stock);
          ALTER TABLE by_other REPLICA IDENTITY USING INDEX other;
          ALTER TABLE partly_logged_low SET UNLOGGED;
          CREATE VIEW seen AS TABLE items;
          CREATE TABLE totals (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED);
          CREATE TABLE cased (id int PRIMARY KEY, "ID" int)
          """);

      shop.assertStops(
              shop.source()
                  .tables(
                      "items",
                      "events",
                      "nothing",
                      "unindexed",
                      "deferred",
                      "by_other",
                      "partly_logged",
                      "seen",
                      "totals",
                      "cased",
                      "whole",
                      "whole_low"))
          .hasMessageContainingAll(
              "ALTER TABLE public.events_all REPLICA IDENTITY FULL",
              "ALTER TABLE public.nothing REPLICA IDENTITY FULL",
              "ALTER TABLE public.unindexed REPLICA IDENTITY FULL",
              "public.deferred has a deferrable primary key",
              "public.by_other is an index that lacks a column of its key [id]",
              "ALTER TABLE public.partly_logged_low SET LOGGED",
              "no logged table public.seen",
              "column.exclude.list: 'public.totals.twice'",
              "public.cased has columns whose names differ only in letter case",
              "Name only public.whole in tables");

      assertThat(
              shop.database.query(
                  "SELECT oid FROM pg_publication UNION SELECT oid FROM pg_namespace WHERE nspname = 'cdcsink'"))
          .isEmpty();
    }
  }

  @Test
  void refusesASnapshotThatWouldMissRowsOrColumns() {
    try (var shop = new Shop(PostgresServer.shared(), 3)) {
      String user = shop.database.name();
      shop.create("guarded");
      shop.database.execute(
          """
          CREATE USER %1$s REPLICATION; CREATE PUBLICATION %1$s FOR TABLE items, guarded;
          GRANT SELECT ON items TO %1$s; GRANT SELECT (id) ON guarded TO %1$s;
          ALTER TABLE items ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON items USING (id = 1)
          """
              .formatted(user));

      shop.assertStops(DebeziumSource.builder(shop.database.url() + "?user=" + user).slot(user))
          .hasMessageContainingAll(
              "hide rows of public.items",
              "snapshot of public.guarded would get permission denied");
    }
  }

  @Test
  void streamsPartitionsAndParentsThroughAnExistingPublicationAndBreaksNoWrite() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      shop.createPartitioned("orders");
      shop.create("parent", "\"Items\"");
      shop.database.execute(
          """
          CREATE PUBLICATION existing FOR TABLE orders;
          CREATE TABLE child () INHERITS (parent); INSERT INTO child VALUES (4, 4);
          ALTER TABLE items ADD twice int GENERATED ALWAYS AS (id * 2) STORED
          """);
      var source =
          shop.source()
              .publication("existing")
              .tables("orders", "parent", "items")
              .property("column.exclude.list", "public.items.twice");
      shop.catchUp(source);

      shop.database.execute(
          """
          UPDATE parent SET stock = 9; DELETE FROM child; UPDATE items SET stock = 9;
          UPDATE orders SET id = 13 WHERE id = 1; DELETE FROM orders WHERE id = 12
          """);
      shop.catchUp(source);

      shop.assertCopied("orders", "parent", "items");
      assertThat(shop.sink.rows("Items")).isEmpty();
    }
  }

  @Test
  void aPublicationThatWithholdsChangesStopsThePipelineUnlessThatIsMeant() {
    try (var shop = new Shop(PostgresServer.shared(), 3)) {
      shop.create("people");
      shop.database.execute(
          """
          CREATE PUBLICATION %s FOR TABLE items WHERE (id > 1), people (id)
            WITH (publish = 'insert, update')
          """
              .formatted(shop.database.name()));

      shop.assertStops(shop.source())
          .hasMessageContainingAll(
              "sends no delete or truncate",
              "row filter on public.items",
              "column list on public.people that lacks [stock]",
              "allowFilteredPublication");
      shop.catchUp(shop.source().allowFilteredPublication());

      assertThat(shop.sink.rows("items")).containsOnlyKeys("2", "3");
      assertThat(shop.sink.rows("people").get("1").has("stock")).isFalse();
    }
  }
}
