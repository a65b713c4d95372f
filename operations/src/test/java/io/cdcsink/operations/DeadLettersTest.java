package io.cdcsink.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.KafkaDeadLetters;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadLettersTest {
  @TempDir private Path folder;
  private final MemorySink search = MemorySink.named("search");
  private final MemorySink cache = MemorySink.named("cache");

  private RecordFile log() {
    return new RecordFile(folder.resolve("log.jsonl"));
  }

  private Path file() {
    return folder.resolve("dead.jsonl");
  }

  private CdcPipeline.Builder pipeline() {
    return log().pipeline().deadLetters(FileDeadLetters.of(file()));
  }

  private static TestChange order(long id, long version) {
    return TestChange.update("orders", id).at(version).with("v", version);
  }

  private static Function<Change, CdcException> refusing(Predicate<Change> which) {
    return change -> which.test(change) ? new BadChangeException("no room for it") : null;
  }

  @Test
  void aRedriveGoesThroughTheGuardToTheSinkThatFailedAndLeavesWhatStillFails() {
    log().add(order(1, 1), order(2, 2), order(3, 3)).add(List.of(SourceRecord.of("t", null, "{")));
    CdcPipeline pipeline = pipeline().to(search.failing(refusing(change -> true)), cache);
    pipeline.run().block();
    DeadLetters letters = DeadLetters.of(pipeline);
    assertThat(letters.list().groups())
        .extracting(g -> g.sink() + " " + g.count())
        .containsExactly("search 3", "null 1");
    search.failing(refusing(change -> change.key().id().equals("3")));
    search.write(new Batch(List.of(order(2, 9).toChange()))).block();
    int cacheBatches = cache.batches().size();

    DeadLetters.Redriven first = letters.redrive();

    assertThat(List.of(first.resolved(), first.failedAgain(), first.sinks().get("search").stale()))
        .containsExactly(2L, 2L, 1L);
    assertThat(search.rows("orders").values())
        .extracting(row -> row.get("v"))
        .containsExactly(1L, 9L);
    assertThat(cache.batches()).hasSize(cacheBatches);
    assertThat(letters.redrive().failedAgain()).isEqualTo(2);
    List<DeadLetter> left = new ArrayList<>();
    letters.forEach(left::add);
    assertThat(left).hasSize(2).allMatch(letter -> letter.attempts() == 3);
    assertThat(left)
        .anyMatch(
            letter ->
                Arrays.equals(
                    letter.records().get(0).record().value(), order(3, 3).toRecord().value()));
  }

  @Test
  void leavesOtherLettersDamagedLinesAndThoseThatComeMeanwhile() throws IOException {
    log().add(order(1, 1), order(2, 2));
    search.failing(refusing(change -> true));
    pipeline().to(search).run().block();
    Files.writeString(file(), "{\"format\":1,\"ti", StandardOpenOption.APPEND);
    search.failing(change -> null);
    Sink busy =
        Sink.blocking(
            "search",
            batch ->
                pipeline()
                    .name("other")
                    .to(MemorySink.create().failing(refusing(change -> true)))
                    .run()
                    .block());
    DeadLetters letters = DeadLetters.of(pipeline().to(busy));

    assertThat(letters.where(letter -> letter.change().key().id().equals("1")).redrive().resolved())
        .isOne();

    assertThat(letters.list().damaged()).isOne();
    assertThat(letters.list().groups()).singleElement().matches(group -> group.count() == 1);
    assertThat(DeadLetters.of(pipeline().name("other").to(search)).list().groups())
        .singleElement()
        .matches(group -> group.count() == 2);
  }

  @Test
  void aLetterOlderThanItsSinksRetentionIsRefused() {
    String table = "t" + System.nanoTime();
    log()
        .add(
            TestChange.insert(table, 1).sourceTime(Instant.now().minusSeconds(7200)),
            TestChange.insert(table, 2).sourceTime(Instant.now()));
    pipeline().to(MemorySink.named("redis").failing(refusing(change -> true))).run().block();
    RedisServer redis = RedisServer.shared();
    DeadLetters letters =
        DeadLetters.of(
            pipeline()
                .to(
                    RedisSink.builder(redis.url())
                        .tombstoneRetention(Duration.ofHours(1))
                        .build()));

    assertThat(letters.redrive().refused()).isOne();

    assertThat(redis.rows(table)).containsOnlyKeys("2");
    assertThat(letters.list().groups()).singleElement().matches(group -> group.count() == 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-open-across-snapshot", "pg-shop"})
  void aWholeCaptureOfDeadLettersEndsRight(String name) {
    Capture capture = Capture.named(name);
    CdcPipeline pipeline =
        capture
            .declareTypes(CdcPipeline.from(FileSource.of(capture.file())))
            .deadLetters(FileDeadLetters.of(file()))
            .deadLetterLimit(100_000, 1)
            .to(search.failing(refusing(change -> true)));
    pipeline.run().block();
    search.failing(change -> null);

    assertThat(DeadLetters.of(pipeline).redrive().failedAgain()).isZero();

    assertThat(capture.wrongRows(search::rows)).isEmpty();
    assertThat(file()).isEmptyFile();
  }

  @Test
  void aRedriveUsesTheKeyThatWasDeclaredSinceAndALoneNullValueStillDeletes() {
    SourceRecord keyless = TestChange.insert("notes", 7).toRecord();
    SourceRecord kept = order(1, 1).toRecord();
    log()
        .add(
            List.of(
                new SourceRecord(keyless.topic(), 0, null, keyless.value(), List.of()),
                kept,
                order(2, 2).toRecord(),
                new SourceRecord(kept.topic(), 0, kept.key(), null, List.of())));
    search.write(new Batch(List.of(order(1, 1).toChange()))).block();
    pipeline().to(search.failing(refusing(change -> change.after() == null))).run().block();

    DeadLetters.of(pipeline().key("notes", "id").to(search.failing(change -> null))).redrive();

    assertThat(search.rows("notes")).containsOnlyKeys("7");
    assertThat(search.rows("orders")).containsOnlyKeys("2");
  }

  @Test
  void aFailedRedriveLeavesTheQueueAsItWas() throws IOException {
    log().add(order(1, 1));
    CdcPipeline pipeline = pipeline().to(search.failing(refusing(change -> true)));
    pipeline.run().block();
    String before = Files.readString(file());
    search.failing(change -> new SetupException("no permission"));

    assertThatThrownBy(() -> DeadLetters.of(pipeline).redrive())
        .hasMessageContaining("no permission");
    assertThat(file()).hasContent(before);

    Files.writeString(file(), before.replace("\"format\":1", "\"format\":2"));
    assertThatThrownBy(() -> DeadLetters.of(pipeline).list()).hasMessageContaining("format 2");
  }

  @Test
  void redrivesFromAKafkaTopic() {
    log().add(order(1, 1), order(2, 2));
    CdcPipeline pipeline =
        log()
            .pipeline()
            .deadLetters(
                KafkaDeadLetters.of(
                    KafkaServer.shared().bootstrapServers(), "dead-" + UUID.randomUUID()))
            .to(search.failing(refusing(change -> true)));
    assertThat(DeadLetters.of(pipeline).list().groups()).as("before the topic is made").isEmpty();
    pipeline.run().block();
    search.failing(refusing(change -> change.key().id().equals("2")));

    assertThat(DeadLetters.of(pipeline).redrive().resolved()).isOne();

    assertThat(search.rows("orders")).containsOnlyKeys("1");
    assertThat(DeadLetters.of(pipeline).list().groups())
        .singleElement()
        .matches(group -> group.count() == 1);
  }
}
