package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceLog;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.KafkaServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a partition starts when the group has no offset for it. */
class KafkaStartTest {
  private static final KafkaServer kafka = KafkaServer.shared();
  private static final Admin admin = kafka.admin();

  private final KafkaTopic topic = new KafkaTopic(kafka, 1);
  private final ForgetfulSink copy = new ForgetfulSink();

  @AfterAll
  static void closeAdmin() {
    admin.close();
  }

  private static CdcPipeline.Builder bounded(KafkaSource.Builder source) {
    return Pipelines.from(source.property("fetch.max.wait.ms", 20).stopAtEnd().build());
  }

  private static void run(KafkaSource.Builder source, Sink sink) {
    bounded(source).to(sink).run().block();
  }

  /** With a time before any that a test starts at. */
  private void publish(String name, int partition, long id) throws Exception {
    var record = order(id, 1).toRecord();
    long time = Instant.now().minusSeconds(3600).toEpochMilli();
    try (var producer = topic.producer(Map.of())) {
      producer
          .send(new ProducerRecord<>(name, partition, time, record.key(), record.value()))
          .get();
    }
  }

  private void addPartition() throws Exception {
    admin.createPartitions(Map.of(topic.name, NewPartitions.increaseTo(2))).all().get();
  }

  private void expireOffsets() throws Exception {
    admin.deleteConsumerGroups(List.of(topic.name)).all().get();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void partitionsAndTopicsThatAppearDuringAStopAreReadWhole(boolean atEnd) throws Exception {
    var source = topic.source().topics().topicPattern(topic.name + ".*");
    source = atEnd ? source.startAtEnd() : source.startAt(Instant.now());
    MemorySink sink = MemorySink.create();
    publish(topic.name, 0, 1);
    run(source, sink);
    addPartition();
    publish(topic.name, 1, 2);
    kafka.createTopics(1, List.of(topic.name + "-more"));
    publish(topic.name + "-more", 0, 3);

    run(source, sink);

    assertThat(sink.rows("orders")).containsOnlyKeys("2", "3");
  }

  @Test
  void soAreTheyWithAStoreWhenTheGroupIsGone() throws Exception {
    var pipeline = bounded(topic.source().startAtEnd()).checkpoints(new MemoryCheckpoints());
    publish(topic.name, 0, 1);
    pipeline.to(copy).run().block();
    expireOffsets();
    addPartition();
    publish(topic.name, 1, 2);

    pipeline.to(copy).run().block();

    assertThat(copy.rows()).containsOnlyKeys("2");
  }

  @Test
  void instancesThatStartTogetherAllSkipToTheEnd() {
    var wide = new KafkaTopic(kafka, 4);
    wide.publish(Pipelines.orders(40));
    var pipeline = Pipelines.from(wide.source().startAtEnd().build()).to(copy);
    try (RunningPipeline first = pipeline.start();
        RunningPipeline second = pipeline.start()) {
      await()
          .atMost(Duration.ofSeconds(90))
          .until(() -> first.lag().size() == 2 && second.lag().size() == 2);
      wide.publish(order(99, 1));
      await().atMost(Duration.ofSeconds(90)).until(() -> wide.committed() == 41);
    }
    assertThat(copy.rows()).containsOnlyKeys("99");
  }

  @Test
  void expiredOffsetsSkipNothingAndStopAtAGap() throws Exception {
    var source = topic.source().startAtEnd();
    topic.publish(order(1, 1));
    run(source, copy);
    expireOffsets();
    topic.publish(order(2, 1));
    run(source, copy);
    assertThat(copy.rows()).containsOnlyKeys("2");

    expireOffsets();
    topic.publish(order(3, 1), order(4, 1));
    var partition = new TopicPartition(topic.name, 0);
    admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(3))).all().get();

    assertThatThrownBy(() -> run(topic.source(), copy))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll(partition + "=2", "retention", "checkpoints reset");
  }

  @Test
  void aTopicThatWasReCreatedDuringAStopStopsEachRunUntilAReset() throws Exception {
    topic.publish(order(9, 1), order(1, 1));
    run(topic.source(), copy);
    admin.deleteTopics(List.of(topic.name)).all().get();
    await().until(() -> !admin.listTopics().names().get().contains(topic.name));
    kafka.createTopics(1, List.of(topic.name));
    topic.publish(order(1, 2));

    for (var source : List.of(topic.source(), topic.source().startAtEnd())) {
      assertThatThrownBy(() -> run(source, copy))
          .isInstanceOf(SetupException.class)
          .hasMessageContainingAll(topic.name + "-0 was re-created", "checkpoints reset");
    }
    assertThat(copy.rows().get("1").get("v")).isEqualTo(1L);

    try (SourceLog log = topic.source().build().openLog()) {
      log.reset(Map.of(topic.name + "-0", Checkpoint.at(Position.at(0))));
    }
    run(topic.source(), copy);
    assertThat(copy.rows().get("1").get("v")).isEqualTo(2L);

    // Neither a lost group nor another list of topics is a re-creation.
    expireOffsets();
    run(topic.source(), copy);
    var other = new KafkaTopic(kafka, 1);
    other.publish(order(5, 1));
    run(topic.source().topics(other.name), copy);
    assertThat(copy.rows()).containsOnlyKeys("1", "5", "9");
  }
}
