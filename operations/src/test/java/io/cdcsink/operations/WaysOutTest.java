package io.cdcsink.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.format.VersionSource;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.stores.PostgresCheckpoints;
import io.cdcsink.stores.RedisCheckpoints;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each stop that keeps a fault from being silent, and its way out, as the runbook gives it. */
class WaysOutTest {
  private static final KafkaServer kafka = KafkaServer.shared();
  private static final Instant NOON = Instant.parse("2026-03-02T12:00:00Z");

  @TempDir private Path folder;
  private final String topic = "t-" + UUID.randomUUID();
  private final Destination copy = new Destination.RedisJson();

  @BeforeEach
  void createTopic() {
    kafka.createTopics(1, List.of(topic));
  }

  private KafkaSource.Builder source() {
    return KafkaSource.builder()
        .bootstrapServers(kafka.bootstrapServers())
        .groupId(topic)
        .topics(topic);
  }

  private CdcPipeline.Builder pipeline() {
    return CdcPipeline.from(source().stopAtEnd().build()).dedupe();
  }

  private void publish(TestChange... changes) {
    kafka.publish(
        Stream.of(changes)
            .map(TestChange::toRecord)
            .map(r -> new SourceRecord(topic, 0, r.key(), r.value(), List.of()))
            .toList());
  }

  private Map<String, Object> statuses() {
    return RedisServer.shared().rows(copy.table).entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, row -> row.getValue().get("status")));
  }

  private static void assertStops(CdcPipeline pipeline, String... words) {
    assertThatThrownBy(() -> pipeline.run().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll(words);
  }

  @Test
  void aCheckpointThatHasFallenOutOfRetention() throws Exception {
    CdcPipeline pipeline = pipeline().to(copy.sink());
    publish(copy.order(1, 1));
    pipeline.run().block();
    publish(copy.order(2, 2), copy.order(3, 3));
    try (Admin admin = kafka.admin()) {
      admin
          .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
          .all()
          .get();
    }

    assertStops(
        pipeline, "retention", "cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes");
    assertThat(Checkpoints.of(pipeline).show().get(0).problem()).contains("outside the log");

    publish(copy.order(2, 4));
    assertThat(Checkpoints.of(pipeline).resetToBeginning().run())
        .containsExactly(new Checkpoints.Move(topic + "-0", 1L, 2L, false));
    pipeline.run().block();
    assertThat(statuses()).isEqualTo(Map.of("1", "v1", "2", "v4", "3", "v3"));

    Verification found = Verify.of(pipeline).removeExtra().run();
    assertThat(found.caveats()).singleElement().asString().contains("no longer reaches back");
    assertThat(found.copies().get("copy").unjudged()).isOne();
    assertThat(found.isClean()).isTrue();
    assertThat(statuses()).hasSize(3);
  }

  @Test
  void aTopicThatWasReCreated() throws Exception {
    CdcPipeline pipeline =
        pipeline().checkpoints(FileCheckpoints.of(folder.resolve("c.json"))).to(copy.sink());
    publish(copy.order(9, 1), copy.order(1, 1));
    pipeline.run().block();
    try (Admin admin = kafka.admin()) {
      admin.deleteTopics(List.of(topic)).all().get();
      await().until(() -> !admin.listTopics().names().get().contains(topic));
    }
    createTopic();
    publish(copy.order(1, 2), copy.order(2, 3), copy.order(3, 4));

    assertStops(
        pipeline, "re-created", "cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes");

    Checkpoints.of(pipeline).resetToBeginning().run();
    pipeline.run().block();
    assertThat(statuses()).containsEntry("1", "v2").hasSize(4);
  }

  @Test
  void aSinkThatWasAddedLater() {
    publish(copy.order(1, 1));
    pipeline().to(copy.sink()).run().block();
    MemorySink added = MemorySink.named("added");
    CdcPipeline pipeline = pipeline().to(copy.sink(), added);

    assertStops(pipeline, "[added]", "cdcsink backfill PIPELINE.yaml --sink added");

    assertThat(Checkpoints.of(pipeline).resetToBeginning().preview().get(0).to()).isZero();
    assertThat(kafka.committed(topic)).as("a preview changes nothing").isOne();
    Checkpoints.of(pipeline).resetToBeginning().run();
    pipeline.run().block();
    assertThat(added.rows(copy.table)).hasSize(1);
  }

  @Test
  void aSourceLogThatStartedOver() {
    TestChange old = copy.order(1, 900).sourceTime(NOON);
    TestChange oldOther = copy.order(2, 901).sourceTime(NOON);
    publish(old, oldOther);
    pipeline().to(copy.sink()).run().block();
    Instant restored = NOON.plusSeconds(3600);
    Instant republished = Instant.now();
    publish(
        copy.order(1, 5).sourceTime(restored),
        TestChange.delete(copy.table, 2).at(6).sourceTime(restored));

    assertStops(pipeline().to(copy.sink()), "started over", "new epoch");

    publish(old, oldOther);
    CdcPipeline mended = pipeline().newEpochAt(restored).to(copy.sink());
    assertThat(Checkpoints.of(mended).resetTo(republished).run().get(0).to()).isEqualTo(2);
    mended.run().block();
    assertThat(statuses()).isEqualTo(Map.of("1", "v5"));

    Checkpoints.of(mended).resetToBeginning().run();
    mended.run().block();
    assertThat(statuses()).as("replays from before it are harmless").isEqualTo(Map.of("1", "v5"));
    assertThat(Verify.of(mended).run().isClean()).isTrue();
  }

  @Test
  void versionsOfTwoSchemesOnOneKey() {
    publish(copy.order(1, 900).sourceTime(NOON));
    pipeline().to(copy.sink()).run().block();
    publish(copy.order(1, 5).sourceTime(NOON.plusSeconds(1)));
    Format byOffset = Formats.debezium().versionFrom(VersionSource.offset());

    assertStops(pipeline().format(byOffset).to(copy.sink()), "two schemes", "new epoch");

    pipeline().format(byOffset).newEpochAt(NOON.plusSeconds(1)).to(copy.sink()).run().block();
    assertThat(statuses()).isEqualTo(Map.of("1", "v5"));
  }

  @Test
  void aFloodOfDeadLetters() {
    publish(IntStream.range(0, 20).mapToObj(id -> copy.order(id, 1)).toArray(TestChange[]::new));
    Supplier<CdcPipeline.Builder> limited =
        () ->
            pipeline()
                .deadLetters(FileDeadLetters.of(folder.resolve("dead.jsonl")))
                .deadLetterLimit(5, 100);

    assertStops(limited.get().map(change -> null).to(copy.sink()), "flood", "Mend the cause");

    CdcPipeline mended = limited.get().to(copy.sink());
    mended.run().block();
    assertThat(DeadLetters.of(mended).redrive().resolved()).isEqualTo(5);
    assertThat(statuses()).hasSize(20);
  }

  @Test
  void aResetIsRefusedWhileThePipelineRunsButReadingIsNot() {
    publish(copy.order(1, 1));
    Supplier<CdcPipeline> endless = () -> CdcPipeline.from(source().build()).to(copy.sink());
    try (var running = endless.get().start()) {
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> running.health().isUp() && kafka.committed(topic) == 1);

      assertThatThrownBy(() -> Checkpoints.of(endless.get()).resetToEnd().run())
          .hasMessageContaining("is running");
      assertThatThrownBy(() -> Checkpoints.of(endless.get()).accept().run())
          .hasMessageContaining("is running");
      assertThatThrownBy(() -> Guards.of(endless.get()).clear(copy.table))
          .hasMessageContaining("is running");
      assertThat(Verify.of(endless.get()).run().copies().get("copy").expected()).isOne();
    }
  }

  @Test
  void inspectingJoinsNoGroup() throws Exception {
    publish(copy.order(1, 1));
    Instant between = Instant.now().plusMillis(1);
    await().until(() -> Instant.now().isAfter(between));
    publish(copy.order(1, 2), copy.order(1, 1));

    try (Inspection found = Inspect.of(source().build(), Formats.auto()).from(between).run();
        Admin admin = kafka.admin()) {
      assertThat(found.summary().records()).isEqualTo(2);
      assertThat(admin.listGroups().all().get()).noneMatch(group -> group.groupId().equals(topic));
    }
  }

  static Stream<Supplier<CheckpointStore>> stores() throws IOException {
    String database = PostgresServer.shared().newDatabase().url();
    Path file = Files.createTempDirectory(Path.of("target"), "store").resolve("c.json");
    return Stream.of(
        () -> FileCheckpoints.of(file),
        () -> RedisCheckpoints.of(RedisServer.shared().url()),
        () -> PostgresCheckpoints.of(database));
  }

  @ParameterizedTest
  @MethodSource("stores")
  void everyStoreKnowsOfARunningPipelineWhateverItsSource(Supplier<CheckpointStore> store) {
    MemorySource source = MemorySource.unbounded().add(copy.order(1, 1));
    Supplier<CdcPipeline> pipeline =
        () -> CdcPipeline.from(source).name(topic).checkpoints(store.get()).to(MemorySink.create());
    Checkpoints checkpoints = Checkpoints.of(pipeline.get());
    try (var running = pipeline.get().start()) {
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> running.health().isUp() && checkpoints.show().size() == 1);

      assertThatThrownBy(() -> checkpoints.resetToBeginning().run())
          .hasMessageMatching(".*(is running|in use).*");
    }
    checkpoints.resetToBeginning().run();

    assertThat(checkpoints.show()).isEmpty();
  }
}
