package io.cdcsink.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.database.DebeziumDatabase;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backfills and verifications against the source, for a pipeline that has run to its log's end. */
class StoppedPipelineTest {
  private static final Duration LONG = Duration.ofMinutes(2);

  private final Shop shop = new Shop(20);
  private final PostgresDatabase copy = shop.newCopy();

  private CdcPipeline pipeline(CdcPipeline.Builder from) {
    return from.to(PostgresSink.builder(copy.url()).name("copy").build());
  }

  @Test
  void changesThatWaitInTheLogAreInFlight(@TempDir Path folder) {
    var file =
        new RecordFile(folder.resolve("log.jsonl")).add(List.of(shop.toRecord(shop.log.get(0))));
    Supplier<CdcPipeline> pipeline =
        () ->
            file.pipeline()
                .checkpoints(FileCheckpoints.of(folder.resolve("checkpoints.json")))
                .sourceDatabase(DebeziumDatabase.builder(shop.database.url()).build())
                .to(
                    PostgresSink.builder(copy.url()).name("copy").build(),
                    RedisSink.builder(RedisServer.shared().url()).name("cache").build());
    pipeline.get().run().block(LONG);
    Backfill.of(pipeline.get()).run();
    shop.write("u", "UPDATE %s SET n = 1 WHERE id = 2");
    shop.write("d", "DELETE FROM %s WHERE id = 3");
    shop.write("c", "INSERT INTO %s VALUES (30, 0)");
    file.add(shop.log.stream().map(shop::toRecord).toList());
    copy.execute(
        "UPDATE %1$s SET n = 7 WHERE id = 1; DELETE FROM %1$s WHERE id = 5; INSERT INTO %1$s VALUES (40, 0)"
            .formatted(shop.table));

    Verification found = Verify.of(pipeline.get()).againstSource().run();

    assertThat(found.copies().values())
        .extracting(Verification.CopyReport::inFlight)
        .containsExactly(3L, 3L);
    assertThat(found.copies().get("cache").left()).isZero();
    assertThat(found.copies().get("copy").examples())
        .extracting(Verification.Difference::key)
        .containsExactly("5", "1", "public." + shop.table + " (40)");
    assertThat(Verify.of(pipeline.get()).againstSource().repair().removeExtra().run().isClean())
        .isTrue();
    assertThat(shop.rowsIn(copy)).isEqualTo(shop.rowsIn(shop.database));
  }

  @Test
  void aNewColumnIsFilledBeforeTheStreamShowsItOrElseNamed() {
    pipeline(shop.pipeline()).run().block(LONG);
    String add = "ALTER TABLE " + shop.table + " ADD tier text DEFAULT 'free'";
    shop.database.execute(add);
    copy.execute(add.replace(" DEFAULT 'free'", ""));

    assertThat(Backfill.of(pipeline(shop.pipeline())).run().caveats()).isEmpty();
    assertThat(shop.rowsIn(copy)).isEqualTo(shop.rowsIn(shop.database));

    // The connector may be leaving the column out.
    shop.database.execute("UPDATE %s SET tier = 'secret' WHERE id = 9".formatted(shop.table));
    assertThat(Backfill.of(pipeline(shop.pipeline())).run().caveats())
        .singleElement()
        .asString()
        .contains("[tier]", "NOT read");
    assertThat(shop.rowsIn(copy).get("9").text("tier")).isNotEqualTo("secret");
  }

  @Test
  void aVerificationThatWasCutShortGoesOnUnlessTheCopyWasMendedSince() {
    Supplier<Verify> verify = () -> Verify.of(pipeline(shop.pipeline())).againstSource();
    Runnable cutShort =
        () ->
            assertThatThrownBy(
                    () ->
                        verify
                            .get()
                            .rowsPerSecond(10)
                            .progress(
                                (step, done) -> {
                                  if (done >= 16) {
                                    throw new IllegalStateException("cut short");
                                  }
                                })
                            .run())
                .hasMessage("cut short");

    cutShort.run();
    Verification resumed = verify.get().run();
    assertThat(resumed.caveats()).anyMatch(text -> text.contains("cut short"));
    assertThat(resumed.copies().get("copy").missing()).isEqualTo(20);

    cutShort.run();
    Backfill.of(pipeline(shop.pipeline())).run();
    assertThat(verify.get().run().isClean()).isTrue();

    copy.execute("UPDATE %s SET n = -1".formatted(shop.table));
    cutShort.run();
    Rebuild.of(pipeline(shop.pipeline()), "copy", "fresh").run();
    assertThat(verify.get().run().isClean()).isTrue();
  }

  @Test
  void aTableWhoseTopicIsEmptyIsNamed() {
    String quiet = shop.topic + "_quiet";
    shop.database.execute("CREATE TABLE %s_quiet AS SELECT 1 id".formatted(shop.table));
    shop.kafka.createTopics(1, List.of(quiet));

    Backfill.Report report =
        Backfill.of(pipeline(shop.pipeline(shop.source().topics(shop.topic, quiet)))).run();

    assertThat(report.rows()).isEqualTo(20);
    assertThat(report.caveats())
        .singleElement()
        .asString()
        .contains(shop.table + "_quiet", "NOT read");
  }

  @Test
  void aRecreatedTopicIsMadeGood() {
    pipeline(shop.pipeline()).run().block(LONG);
    shop.write("d", "DELETE FROM %s WHERE id = 1");
    shop.publish();
    shop.kafka
        .admin()
        .deleteTopics(List.of(shop.topic))
        .all()
        .toCompletionStage()
        .toCompletableFuture()
        .join();
    await()
        .atMost(LONG)
        .ignoreExceptions()
        .untilAsserted(() -> shop.kafka.createTopics(1, List.of(shop.topic)));
    shop.write("u", "UPDATE %s SET n = 1 WHERE id = 2");
    shop.publish();
    assertThatThrownBy(() -> pipeline(shop.pipeline()).run().block(LONG))
        .hasMessageContaining("cdcsink backfill");

    assertThat(Backfill.of(pipeline(shop.pipeline())).run().liftedStop()).isTrue();

    shop.write("u", "UPDATE %s SET n = 1 WHERE id = 3");
    shop.publish();
    pipeline(shop.pipeline()).run().block(LONG);
    assertThat(shop.rowsIn(copy)).isEqualTo(shop.rowsIn(shop.database));
  }
}
