package io.cdcsink.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.documents.Document;
import io.cdcsink.documents.DocumentState;
import io.cdcsink.documents.Documents;
import io.cdcsink.documents.Join;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tools on a table that is joined to itself, against a SQL join in the source. */
class DocumentToolsTest {
  private static final String STATE = "document-state";

  @TempDir private Path folder;
  private final Shop shop = new Shop(1);
  private final PostgresDatabase copy = PostgresServer.shared().newDatabase();
  private final String document = "d" + System.nanoTime();

  /** The column n names a row's parent. */
  @BeforeEach
  void load() {
    shop.write("c", "INSERT INTO %s SELECT g, g / 3 FROM generate_series(2, 20) g");
    shop.publish();
    pipeline().run().block();
    assertJoined();
  }

  /** The sink gets the table too, so both stages use the sink. */
  private CdcPipeline pipeline() {
    return joining(shop.pipeline()).to(postgres());
  }

  private PostgresSink postgres() {
    return PostgresSink.builder(copy.url()).createTables().build();
  }

  private CdcPipeline.Builder joining(CdcPipeline.Builder pipeline) {
    Document tree =
        Document.of(document, shop.table)
            .with("children", Join.many(shop.table).on("id", "n").columns("id"));
    return pipeline
        .types(shop.table, Map.of("id", "bigint", "n", "bigint"))
        .documents(
            Documents.builder()
                .add(tree)
                .state(DocumentState.file(folder.resolve("state.db")))
                .build());
  }

  private Map<String, Row> join() {
    shop.database.execute(
        """
        DROP TABLE IF EXISTS joined; CREATE TABLE joined AS SELECT p.*,
          (SELECT coalesce(jsonb_agg(jsonb_build_object('id', id) ORDER BY id), '[]') FROM %1$s WHERE n = p.id) AS children
        FROM %1$s p
        """
            .formatted(shop.table));
    return shop.database.rows("joined", List.of("id"));
  }

  private void assertJoined() {
    assertThat(copy.rows(document, List.of("id"))).isEqualTo(join());
  }

  private void changeUnseen() {
    shop.database.execute(
        "DELETE FROM %1$s WHERE id = 4; UPDATE %1$s SET n = 1 WHERE id = 9; INSERT INTO %1$s VALUES (30, 2)"
            .formatted(shop.table));
  }

  @Test
  void verifyMendsTheStateAndTheDocumentsWhileThePipelineIsStopped() {
    changeUnseen();
    assertThat(Verify.of(pipeline()).run().isClean()).isTrue();
    assertThat(Verify.of(pipeline()).againstSource().run().copies().get(STATE).left()).isEqualTo(3);

    assertThat(
            Verify.of(pipeline())
                .againstSource()
                .sink("postgres")
                .repair()
                .removeExtra()
                .run()
                .isClean())
        .isTrue();
    assertJoined();

    shop.write("u", "UPDATE %s SET n = 5 WHERE id = 30");
    shop.publish();
    pipeline().run().block();
    assertJoined();
  }

  @Test
  void verifyAndRebuildWorkBesideARunningPipeline() {
    try (RunningPipeline running = joining(shop.pipeline(shop.source())).to(postgres()).start()) {
      running.caughtUp().block();
      copy.execute("UPDATE %s SET children = '[]' WHERE id = 2".formatted(document));
      Verification.CopyReport found = Verify.of(pipeline()).repair().run().copies().get("postgres");
      assertThat(List.of(found.different(), found.repaired(), found.left()))
          .containsExactly(1L, 1L, 0L);
      assertJoined();

      copy.execute("UPDATE %s SET children = '[]'".formatted(document));
      assertThatThrownBy(() -> Rebuild.of(pipeline(), "postgres", "next").run())
          .hasMessageContaining("--table");
      Rebuild.of(pipeline(), "postgres", "next").table(document).run();
      assertJoined();

      shop.write("u", "UPDATE %s SET n = 2 WHERE id = 20");
      shop.publish();
      await().atMost(Duration.ofMinutes(1)).untilAsserted(this::assertJoined);
    }
  }

  @Test
  void aBackfillLiftsAGapThoughTheStateIsLostToo() throws IOException {
    shop.write("d", "DELETE FROM %s WHERE id = 7");
    shop.write("u", "UPDATE %s SET n = 3 WHERE id = 8");
    shop.publish();
    shop.expireLog();
    Files.delete(folder.resolve("state.db"));
    assertThatThrownBy(() -> pipeline().run().block()).hasMessageContaining("backfill");
    assertThatThrownBy(() -> Rebuild.of(pipeline(), "postgres", "next").table(document).run())
        .hasMessageContaining("new, lost or restored");

    assertThat(Backfill.of(pipeline()).run().liftedStop()).isTrue();
    assertJoined();

    shop.write("d", "DELETE FROM %s WHERE id = 10");
    shop.publish();
    pipeline().run().block();
    assertJoined();
  }

  @Test
  void aBackfillFillsALostAndAnAddedSinkOfDocuments() {
    RedisServer redis = RedisServer.shared();
    copy.execute("TRUNCATE " + document);
    CdcPipeline wider =
        joining(shop.pipeline())
            .to(
                Branch.to(postgres()),
                Branch.to(RedisSink.builder(redis.url()).build()).tables(document));

    assertThat(Backfill.of(wider).sink("redis").run().sinks().get("redis").written()).isEqualTo(20);
    assertThat(redis.rows(document)).isEqualTo(join());

    Backfill.of(pipeline()).table(document).run();
    assertJoined();
  }

  @Test
  void aSweptRowLeavesItsDocumentsForGood() throws IOException {
    shop.database.execute("DELETE FROM %s WHERE id = 4".formatted(shop.table));
    shop.write("r", "UPDATE %s SET n = n");
    List<Shop.Logged> rows = shop.log.stream().filter(row -> row.op().equals("r")).toList();
    Shop.Logged last = rows.get(rows.size() - 1);
    shop.kafka.publish(rows.stream().map(row -> inSnapshot(row, last)).toList());
    pipeline().run().block();

    assertThat(Sweep.of(pipeline()).remove().rows()).isEqualTo(1);
    pipeline().run().block();
    assertJoined();

    Files.delete(folder.resolve("state.db"));
    pipeline().run().block();
    assertJoined();
  }

  private SourceRecord inSnapshot(Shop.Logged row, Shop.Logged last) {
    SourceRecord record = shop.toRecord(new Shop.Logged("r", row.id(), row.n(), last.lsn()));
    String marker = "\"snapshot\":\"%s\",\"lsn\"".formatted(row.equals(last) ? "last" : "true");
    return SourceRecord.of(
        shop.topic,
        new String(record.key(), UTF_8),
        new String(record.value(), UTF_8).replace("\"lsn\"", marker));
  }
}
