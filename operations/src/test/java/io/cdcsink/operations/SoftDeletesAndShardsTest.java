package io.cdcsink.operations;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.operations.Verification.CopyReport;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tools on copies that keep deleted rows, and on a table that several source tables fill. */
class SoftDeletesAndShardsTest {
  @TempDir private Path folder;

  private static CopyReport agreesOn(long rows) {
    return new CopyReport(rows, 0, 0, 0, 0, 0, 0, 0, List.of());
  }

  @Test
  void verifyExpectsADeletedRowsLastValuesAndARepairRestoresThem() {
    PostgresDatabase copy = PostgresServer.shared().newDatabase();
    copy.execute("CREATE TABLE t (id int PRIMARY KEY, price numeric(7,2), deleted_at timestamptz)");
    CdcPipeline pipeline =
        new RecordFile(folder.resolve("log.jsonl"))
            .add(
                insert("t", 1).with("price", "LcbA"),
                insert("t", 2).with("price", "LcbA"),
                delete("t", 1).at(2),
                delete("t", 2).at(3),
                delete("t", 3).at(4))
            .pipeline()
            .to(
                Branch.to(PostgresSink.builder(copy.url()).sameTypesAsSource().build())
                    .softDelete("t", "deleted_at"));
    pipeline.run().block();
    Map<String, Row> right = copy.rows("t", List.of("id"));
    assertThat(Verify.of(pipeline).repair().removeExtra().run().copies().values())
        .containsExactly(agreesOn(2));

    copy.execute("DELETE FROM t WHERE id = 1; UPDATE t SET deleted_at = NULL");

    assertThat(Verify.of(pipeline).repair().run().copies().get("postgres"))
        .extracting(CopyReport::missing, CopyReport::different, CopyReport::repaired)
        .containsExactly(1L, 1L, 2L);
    assertThat(copy.rows("t", List.of("id"))).hasSize(2).isEqualTo(right);
  }

  @Test
  void aBackfillLeavesDeletedRowsAloneAndMarksThoseWhoseDeleteWasLost() {
    try (var shop = new Shop(4)) {
      PostgresDatabase copy = shop.newCopy();
      copy.execute("ALTER TABLE " + shop.table + " ADD deleted_at timestamptz");
      RedisServer redis = RedisServer.shared();
      ElasticsearchServer search = ElasticsearchServer.shared();
      Supplier<CdcPipeline> pipeline =
          () ->
              shop.pipeline()
                  .to(
                      Stream.<Sink>of(
                              PostgresSink.builder(copy.url()).build(),
                              RedisSink.builder(redis.url()).build(),
                              ElasticsearchSink.builder(search.url()).build())
                          .map(sink -> Branch.to(sink).softDelete(shop.table, "deleted_at"))
                          .toList());
      Supplier<List<Map<String, Row>>> copies =
          () -> List.of(shop.rowsIn(copy), redis.rows(shop.table), search.rows(shop.table));
      shop.write("u", "UPDATE %s SET n = 7 WHERE id > 1");
      shop.write("d", "DELETE FROM %s WHERE id = 2");
      shop.publish();
      pipeline.get().run().block();
      List<Row> deleted = copies.get().stream().map(rows -> rows.get("2")).toList();
      assertThat(Verify.of(pipeline.get()).againstSource().run().copies().values())
          .containsOnly(agreesOn(3));

      shop.write("d", "DELETE FROM %s WHERE id = 3");
      shop.publish();
      shop.expireLog();
      Backfill.of(pipeline.get()).run();

      assertThat(copies.get()).extracting(rows -> rows.get("2")).isEqualTo(deleted);
      for (Map<String, Row> rows : copies.get()) {
        assertThat(rows.get("3").text("n")).isEqualTo("7");
        assertThat(
                Stream.of("1", "2", "3", "4").filter(id -> rows.get(id).get("deleted_at") != null))
            .containsExactly("2", "3");
      }
      assertThat(Verify.of(pipeline.get()).againstSource().run().copies().values())
          .containsOnly(agreesOn(2));
    }
  }

  @Test
  void verifyFollowsARowThatMovedBetweenPartitions() {
    PostgresDatabase copy = PostgresServer.shared().newDatabase();
    copy.execute("CREATE TABLE events (id int PRIMARY KEY, month int)");
    CdcPipeline pipeline =
        new RecordFile(folder.resolve("log.jsonl"))
            .add(
                insert("february", 1).at(3).with("month", 2),
                insert("january", 1).at(1).with("month", 1),
                delete("january", 1).at(2),
                insert("january", 2).at(4).with("month", 1),
                insert("march", 3).at(5).with("month", 3),
                truncate("march").at(6))
            .pipeline()
            .to(PostgresSink.builder(copy.url()).target("events").build());
    pipeline.run().block();
    assertThat(Verify.of(pipeline).run().copies().values()).containsExactly(agreesOn(2));

    copy.execute("DELETE FROM events WHERE id = 1; INSERT INTO events VALUES (9, 9)");
    Verify.of(pipeline).repair().removeExtra().run();

    assertThat(copy.query("SELECT month FROM events ORDER BY id"))
        .extracting(row -> row.text("month"))
        .containsExactly("2", "1");
  }
}
