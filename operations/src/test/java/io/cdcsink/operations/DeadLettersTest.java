package io.cdcsink.operations;

import static io.cdcsink.shape.Mappings.forTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.KafkaDeadLetters;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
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

  @Test
  void aLetterThatOnlyPartialChangesOvertookIsMended() {
    TestChange partial = order(1, 3).with("body", TestChange.UNCHANGED);
    log().add(order(1, 1).with("body", "old"), order(2, 1).with("body", "old"));
    CdcPipeline pipeline =
        pipeline().checkpoints(FileCheckpoints.of(folder.resolve("c.json"))).to(search, cache);
    pipeline.run().block();
    search.failing(refusing(change -> true));
    log().add(order(1, 2).with("body", "new"), order(2, 2).with("body", "new"));
    pipeline.run().block();
    search.failing(change -> null);
    log().add(partial, partial.at(4).with("v", 4), order(2, 3).with("body", "newest"));
    pipeline.run().block();
    assertThat(search.rows("orders").get("1").text("body")).isEqualTo("old");

    DeadLetters.Redriven done = DeadLetters.of(pipeline).redrive();

    assertThat(List.of(done.resolved(), done.mended())).containsExactly(2L, 1L);
    assertThat(search.rows("orders")).isEqualTo(cache.rows("orders"));
    assertThat(file()).isEmptyFile();
  }

  @Test
  void withNoLogAnOvertakenLetterStaysIfItHasALargeColumn() {
    CdcPipeline pipeline =
        CdcPipeline.from(MemorySource.of(order(1, 1).with("body", "x".repeat(3000)), order(2, 1)))
            .deadLetters(FileDeadLetters.of(file()))
            .to(search.failing(refusing(change -> true)));
    pipeline.run().block();
    search.failing(change -> null);
    search.write(new Batch(List.of(order(1, 2).toChange(), order(2, 2).toChange()))).block();

    assertThat(DeadLetters.of(pipeline).redrive().resolved()).isOne();

    assertThat(DeadLetters.of(pipeline).withKey("orders", "1").list().groups())
        .singleElement()
        .matches(group -> group.reason().contains("may have left out"));
  }

  @Test
  void aLoneNullOnATopicOfSeveralTablesStays() {
    SourceRecord order = order(1, 1).toRecord();
    SourceRecord note = TestChange.insert("notes", 1).toRecord();
    log()
        .add(
            Stream.of(order.value(), note.value(), null)
                .map(value -> new SourceRecord("all", 0, order.key(), value, List.of()))
                .toList());
    CdcPipeline pipeline = pipeline().to(search);
    pipeline.run().block();

    assertThat(DeadLetters.of(pipeline).redrive().failedAgain()).isOne();

    assertThat(DeadLetters.of(pipeline).list().groups())
        .singleElement()
        .matches(group -> group.reason().contains("several tables"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void discardsOnlyTheLettersThatAreNamed(boolean onATopic) {
    log().add(order(1, 1), order(2, 2), order(3, 3), TestChange.insert("notes", 1));
    String servers = KafkaServer.shared().bootstrapServers();
    CdcPipeline pipeline =
        pipeline()
            .deadLetters(
                onATopic
                    ? KafkaDeadLetters.of(servers, "dead-" + UUID.randomUUID())
                    : FileDeadLetters.of(file()))
            .to(search.failing(refusing(change -> true)));
    pipeline.run().block();
    DeadLetters letters = DeadLetters.of(pipeline);
    String id = letters.withKey("orders", "2").list().groups().get(0).examples().get(0);

    assertThatThrownBy(letters::discard).isInstanceOf(IllegalStateException.class);
    assertThat(letters.withIds().discard()).isZero();
    assertThat(letters.withIds(id).discard()).isOne();
    assertThat(letters.withKey("orders", "1").discard()).isOne();

    List<String> left = new ArrayList<>();
    letters.forEach(l -> left.add(l.change().table().name() + ":" + l.change().key().id()));
    assertThat(left).containsExactlyInAnyOrder("orders:3", "notes:1");
  }

  @Test
  void lettersAreShownWithoutWhatAnySinkHides() {
    log()
        .add(
            order(1, 1).with("email", "s3cret").with("ssn", "s3cret").before("email", "s3cret"),
            TestChange.insert("notes", 1).with("text", "plain"))
        .add(List.of(SourceRecord.of("t", "s3cret", "{s3cret")));
    search.failing(change -> new BadChangeException("refused", change.row().text("email")));
    Function<String, CdcPipeline> redacting =
        column ->
            pipeline()
                .to(
                    Branch.to(search),
                    Branch.to(cache)
                        .map(forTable("orders", Mappings.redact("sixteen characters", column)))
                        .map(forTable("orders", Mappings.drop("ssn"))));
    redacting.apply("email").run().block();
    var shown = new StringBuilder();
    var misspelled = new StringBuilder();
    var stored = new StringBuilder();

    DeadLetters.of(redacting.apply("email")).forEach(letter -> shown.append(letter.toJson()));
    DeadLetters.of(redacting.apply("emial")).forEach(letter -> misspelled.append(letter.toJson()));
    DeadLetters.of(redacting.apply("email")).forEachUnredacted(l -> stored.append(l.toJson()));

    assertThat(shown)
        .contains(cache.rows("orders").get("1").text("email"), "plain")
        .doesNotContain("s3cret");
    assertThat(misspelled).contains("refused").doesNotContain("s3cret");
    assertThat(stored).contains("s3cret");
  }

  @Test
  void onlyItsOwnerCanReadTheFile() throws IOException {
    log().add(order(1, 1), order(2, 2));
    CdcPipeline pipeline = pipeline().to(search.failing(refusing(change -> true)));
    var ownerOnly = PosixFilePermissions.fromString("rw-------");

    pipeline.run().block();
    assertThat(Files.getPosixFilePermissions(file())).isEqualTo(ownerOnly);

    Files.setPosixFilePermissions(file(), PosixFilePermissions.fromString("rw-r--r--"));
    pipeline.run().block();
    DeadLetters.of(pipeline).withKey("orders", "1").discard();
    assertThat(Files.getPosixFilePermissions(file())).isEqualTo(ownerOnly);
  }

  @Test
  void aTopicLosesItsBrokersRetentionAndIsRefusedForALimitOfItsOwn() throws Exception {
    KafkaServer kafka = KafkaServer.shared();
    String name = "dead-" + UUID.randomUUID();
    try (Admin admin = kafka.admin()) {
      NewTopic limited =
          new NewTopic(name + "-limited", 1, (short) 1).configs(Map.of("retention.bytes", "1024"));
      admin.createTopics(List.of(limited, new NewTopic(name + "-old", 1, (short) 1))).all().get();
      await()
          .until(
              () ->
                  admin
                      .listTopics()
                      .names()
                      .get()
                      .containsAll(List.of(limited.name(), name + "-old")));

      for (String topic : List.of(name + "-new", name + "-old")) {
        var queue = KafkaDeadLetters.of(kafka.bootstrapServers(), topic);
        queue.open().then(queue.close()).block();
      }

      assertThatThrownBy(
              KafkaDeadLetters.of(kafka.bootstrapServers(), limited.name()).open()::block)
          .hasMessageContaining("retention.bytes=-1");
      await().ignoreExceptions().until(() -> isLifted(admin, name + "-new", "retention.bytes"));
      await().until(() -> isLifted(admin, name + "-old", "retention.ms"));
    }
  }

  private static boolean isLifted(Admin admin, String topic, String limit) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    ConfigEntry entry =
        admin.describeConfigs(List.of(resource)).all().get().get(resource).get(limit);
    return entry.value().equals("-1") && !entry.isDefault();
  }
}
