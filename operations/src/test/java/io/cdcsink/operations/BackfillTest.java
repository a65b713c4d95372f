package io.cdcsink.operations;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Backfills and verifications against the source, for a pipeline whose checkpoints are a Kafka
 * group's.
 */
class BackfillTest {
  private static final Duration LONG = Duration.ofMinutes(2);

  private static Sink postgres(String name, PostgresDatabase copy) {
    return PostgresSink.builder(copy.url()).name(name).build();
  }

  @Test
  void noRowIsWrittenThatALaggingStreamWouldTakeBack() {
    Queue<Change> written = new ConcurrentLinkedQueue<>();
    var shop = new Shop(300);
    try (shop) {
      shop.keepWriting(40, () -> {});
      CdcPipeline pipeline =
          shop.pipeline().to(Sink.blocking("own", batch -> written.addAll(batch.changes())));
      for (int i = 0; i < 5; i++) {
        Backfill.of(pipeline).run();
      }
    }

    assertThat(written)
        .filteredOn(
            row ->
                Long.parseLong(row.key().id()) <= 40 && !Long.valueOf(0).equals(row.row().get("n")))
        .isNotEmpty();
    Map<Long, List<Shop.Logged>> byKey = shop.log.stream().collect(groupingBy(Shop.Logged::id));
    for (Change row : written) {
      long lsn = row.version().parts()[0];
      for (Shop.Logged change : byKey.getOrDefault(Long.parseLong(row.key().id()), List.of())) {
        if (change.op().equals("u")) {
          // The row shows exactly the changes below its version.
          assertThat(change.n() <= (Long) row.row().get("n"))
              .as("%s at %s", change, lsn)
              .isEqualTo(change.lsn() < lsn);
        }
      }
    }
  }

  @Test
  void anExpiredLogIsMadeGoodInEverySinkAndItsDeletedRowsStayDeleted(@TempDir Path folder) {
    var shop = new Shop(50);
    PostgresDatabase copy = shop.newCopy();
    RedisServer redis = RedisServer.shared();
    ElasticsearchServer search = ElasticsearchServer.shared();
    Supplier<List<Sink>> sinks =
        () ->
            List.of(
                postgres("pg", copy),
                RedisSink.builder(redis.url()).build(),
                ElasticsearchSink.builder(search.url()).build());
    shop.write("u", "UPDATE %s SET n = 1 WHERE id IN (2, 3)");
    shop.publish();
    shop.pipeline().to(sinks.get()).run().block(LONG);
    List<SourceRecord> old = shop.log.stream().map(shop::toRecord).toList();
    shop.write("d", "DELETE FROM %s WHERE id = 2");
    shop.write("u", "UPDATE %s SET n = 2 WHERE id = 3");
    shop.publish();
    shop.expireLog();
    redis.command("SET", shop.table + ":theirs", "{}");
    assertThatThrownBy(() -> shop.pipeline().to(sinks.get()).run().block(LONG))
        .hasMessageContaining("cdcsink backfill PIPELINE.yaml");

    Backfill.Report report = Backfill.of(shop.pipeline().to(sinks.get())).run();

    assertThat(report.liftedStop()).isTrue();
    assertThat(report.sinks().values()).hasSize(3).containsOnly(new Backfill.Counts(49, 1, 0, 0));
    shop.write("u", "UPDATE %s SET n = 3 WHERE id = 4");
    shop.publish();
    shop.pipeline().to(sinks.get()).run().block(LONG);
    new RecordFile(folder.resolve("old.jsonl"))
        .add(old)
        .pipeline()
        .to(sinks.get())
        .run()
        .block(LONG);
    assertThat(shop.rowsIn(copy)).isEqualTo(shop.rowsIn(shop.database));
    assertThat(search.rows(shop.table).keySet()).isEqualTo(shop.rowsIn(copy).keySet());
    assertThat(redis.command("EXISTS", shop.table + ":2")).isEqualTo(0L);
    assertThat(redis.command("EXISTS", shop.table + ":3", shop.table + ":theirs")).isEqualTo(2L);

    // The rows that only the backfill brought are not extra to the log.
    assertThat(
            Verify.of(shop.pipeline().to(sinks.get()))
                .removeExtra()
                .run()
                .copies()
                .get("pg")
                .extra())
        .isZero();
    Verification found = Verify.of(shop.pipeline().to(sinks.get())).againstSource().run();
    assertThat(found.copies().values())
        .extracting(Verification.CopyReport::left)
        .containsExactly(0L, 1L, 0L);

    shop.write("c", "INSERT INTO %s VALUES (2, 9)");
    shop.publish();
    shop.pipeline().to(sinks.get()).run().block(LONG);
    assertThat(shop.rowsIn(copy)).isEqualTo(shop.rowsIn(shop.database));
    assertThat(search.rows(shop.table)).containsKey("2");
    assertThat(redis.command("EXISTS", shop.table + ":2")).isEqualTo(1L);
  }

  @Test
  void aSinkIsAddedBesideTheOldPipelineAndNoHandlerGetsItsRows() {
    var shop = new Shop(500);
    PostgresDatabase first = shop.newCopy();
    PostgresDatabase added = shop.newCopy();
    Queue<Operation> audited = new ConcurrentLinkedQueue<>();
    Sink audit =
        Sink.blockingEveryChange(
            "audit", batch -> batch.changes().forEach(change -> audited.add(change.operation())));
    Supplier<CdcPipeline> changed =
        () -> shop.pipeline().to(postgres("first", first), audit, postgres("added", added));
    try (RunningPipeline old =
        shop.pipeline(shop.source()).to(postgres("first", first), audit).start()) {
      await().atMost(LONG).until(() -> shop.kafka.committed(shop.table) > 0);
      try (shop) {
        shop.keepWriting(100, shop::publish);
        assertThat(Backfill.of(changed.get()).run().caveats())
            .anyMatch(text -> text.contains("audit takes every change"));
      }
      shop.write("d", "DELETE FROM %s WHERE id = 400");
      shop.publish();
      old.caughtUp().block(LONG);
    }

    changed.get().run().block(LONG);

    assertThat(shop.rowsIn(added)).isEqualTo(shop.rowsIn(shop.database));
    assertThat(shop.rowsIn(first)).isEqualTo(shop.rowsIn(shop.database));
    assertThat(audited).isNotEmpty().doesNotContain(Operation.SNAPSHOT);
    assertThatThrownBy(() -> Backfill.of(changed.get()).sink("audit"))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aChangedPipelineIsRefilledByABackfillThatWasCutShort() {
    var shop = new Shop(600);
    PostgresDatabase copy = shop.newCopy();
    shop.pipeline().to(postgres("copy", copy)).run().block(LONG);
    Supplier<CdcPipeline> changed =
        () ->
            shop.pipeline()
                .keepRows(shop.table, row -> (Long) row.get("id") > 1)
                .to(postgres("copy", copy));
    assertThatThrownBy(
            () ->
                Backfill.of(changed.get())
                    .rowsPerSecond(200)
                    .progress(
                        (step, done) -> {
                          if (done >= 400) {
                            throw new IllegalStateException("cut short");
                          }
                        })
                    .run())
        .hasMessage("cut short");
    assertThatThrownBy(() -> changed.get().run().block(LONG))
        .hasMessageContaining("cdcsink backfill PIPELINE.yaml --sink copy");
    copy.execute("UPDATE %s SET n = -1 WHERE id = 2".formatted(shop.table));

    Backfill.Report report = Backfill.of(changed.get()).run();

    assertThat(report.rows()).isEqualTo(600);
    assertThat(shop.rowsIn(copy).get("2").get("n"))
        .as("a row from before the cut is not written again")
        .isEqualTo(-1L);
    assertThat(shop.rowsIn(copy)).hasSize(599).doesNotContainKey("1");
    changed.get().run().block(LONG);
  }

  @Test
  void rowsWaitForTheirParentsAndABadRowKeepsTheStop() {
    var shop = new Shop(30);
    PostgresDatabase copy = shop.newCopy();
    shop.pipeline().to(Sink.blocking("other", batch -> {})).run().block(LONG);
    shop.database.execute(
        "UPDATE %s SET n = CASE WHEN id = 29 THEN 999 WHEN id < 30 THEN 30 END"
            .formatted(shop.table));

    copy.execute("ALTER TABLE %1$s ADD FOREIGN KEY (n) REFERENCES %1$s".formatted(shop.table));
    CdcPipeline added =
        shop.pipeline()
            .delivery(Delivery.defaults().withBatch(5, 1 << 20))
            .to(postgres("copy", copy));

    Backfill.Report report = Backfill.of(added).run();

    assertThat(report.sinks().get("copy"))
        .as("%s", report.caveats())
        .isEqualTo(new Backfill.Counts(29, 0, 0, 1));
    assertThat(report.liftedStop()).isFalse();
    assertThat(shop.rowsIn(copy)).hasSize(29).doesNotContainKey("29");
  }

  @Test
  void underSteadyWritesOnlyTheWrongRowsAreFound() {
    var shop = new Shop(400);
    PostgresDatabase copy = shop.newCopy();
    Supplier<Verify> verify =
        () -> Verify.of(shop.pipeline().to(postgres("copy", copy))).againstSource();
    Backfill.of(shop.pipeline().to(postgres("copy", copy))).run();
    try (RunningPipeline running =
        shop.pipeline(shop.source()).to(postgres("copy", copy)).start()) {
      await().atMost(LONG).until(() -> shop.kafka.committed(shop.table) > 0);
      copy.execute(
          "DELETE FROM %1$s WHERE id = 301; UPDATE %1$s SET n = 7 WHERE id = 302"
              .formatted(shop.table));
      shop.database.execute("DELETE FROM %s WHERE id = 303".formatted(shop.table));
      try (shop) {
        shop.keepWriting(
            200,
            () -> {
              if (shop.log.size() % 50 == 0) {
                shop.publish();
              }
            });
        Verification.CopyReport found =
            verify.get().repair().removeExtra().run().copies().get("copy");

        assertThat(found.examples())
            .extracting(Verification.Difference::key)
            .containsExactly("301", "302", "public." + shop.table + " (303)");
        assertThat(found.repaired()).isEqualTo(3);
      }
      shop.publish();
      running.caughtUp().block(LONG);
    }

    assertThat(shop.rowsIn(copy)).isEqualTo(shop.rowsIn(shop.database));
    shop.database.execute("DELETE FROM " + shop.table);
    assertThat(verify.get().removeExtra().run().isClean()).isTrue();
    assertThat(shop.rowsIn(copy)).isEmpty();
  }
}
