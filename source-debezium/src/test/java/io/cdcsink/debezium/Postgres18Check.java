package io.cdcsink.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.testkit.internal.SystemServers;
import org.junit.jupiter.api.Test;

class Postgres18Check {

  @Test
  void aLargeVectorOrShapeOutlastsAnUpdateOfItsRow() {
    try (var shop = new Shop(SystemServers.postgres(), 0)) {
      shop.database.execute("CREATE EXTENSION vector; CREATE EXTENSION postgis");
      String line = "ST_MakeLine(ST_Point(n / 100.0, 1))";
      new Cells()
          .exact("vector(2)", "'[1,2.5]'", "[1.0,2.5]")
          .large("vector", "array_agg(n)")
          .large("halfvec", "array_agg(n)")
          .large("sparsevec", "array_agg(n)::vector")
          .large("geometry", line)
          .large("geography", line)
          .large("geometry[]", "array_agg(ST_Point(n, n))")
          .large("vector[]", "array_agg(ARRAY[n]::vector)")
          .assertArrive(shop);
    }
  }

  @Test
  void storedGeneratedColumnsAreStreamedAndBreakNoWrite() {
    try (var shop = new Shop(SystemServers.postgres(), 1)) {
      shop.database.execute(
          """
          CREATE TABLE totals (id int PRIMARY KEY, n int, stock int GENERATED ALWAYS AS (n * 2) STORED);
          ALTER TABLE totals REPLICA IDENTITY FULL; INSERT INTO totals VALUES (1, 1), (2, 2)
          """);
      shop.catchUp(shop.source());
      shop.database.execute("UPDATE totals SET n = 5; DELETE FROM totals WHERE id = 2");
      shop.catchUp(shop.source());
      shop.assertCopied("totals");

      shop.database.execute(
          """
          ALTER TABLE totals REPLICA IDENTITY DEFAULT;
          ALTER PUBLICATION %s SET (publish_generated_columns = none); UPDATE totals SET n = 6
          """
              .formatted(shop.database.name()));
      shop.catchUp(shop.source());
      shop.assertCopied("totals");
    }
  }

  @Test
  void aVirtualColumnIsRefusedAndNeverPublishedWithWholeRows() {
    try (var shop = new Shop(SystemServers.postgres(), 1)) {
      shop.database.execute("ALTER TABLE items ADD twice int GENERATED ALWAYS AS (id * 2) VIRTUAL");
      shop.assertStops(shop.source()).hasMessageContaining("column.exclude.list");

      shop.database.execute("ALTER TABLE items REPLICA IDENTITY FULL");
      shop.assertStops(shop.source().property("column.exclude.list", "public.items.twice"))
          .hasMessageContaining("Make the column STORED");
      assertThat(shop.database.query("TABLE pg_publication")).isEmpty();
    }
  }
}
