package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.down;
import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.pipeline.Pipelines.orders;
import static io.cdcsink.pipeline.Pipelines.up;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Header;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.format.Format;
import io.cdcsink.kafka.KafkaDeadLetters;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.Health;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.KafkaServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class KafkaSourceTest {
  private static final KafkaServer kafka = KafkaServer.shared();
  private static final ConditionFactory EVENTUALLY = await().atMost(Duration.ofSeconds(90));

  private final KafkaTopic topic = new KafkaTopic(kafka, 1);
  private final MemorySink sink = MemorySink.create();

  private RunSummary runToEnd(KafkaSource.Builder source) {
    return Pipelines.from(source.stopAtEnd().build()).to(sink).run().block();
  }

  @Test
  void goesOnFromTheGroupsOffsets() {
    assertThat(runToEnd(topic.source()).records()).isZero();
    topic.publish(orders(5));
    runToEnd(topic.source());
    topic.publish(order(9, 1));

    assertThat(runToEnd(topic.source()).records()).isOne();
    assertThat(topic.committed()).isEqualTo(6);
  }

  @Test
  void startingAtTheEndCommitsThatPlaceAtOnce() {
    topic.publish(order(1, 1));
    runToEnd(topic.source().startAtEnd());
    topic.publish(order(2, 1));

    runToEnd(topic.source().startAtEnd());

    assertThat(sink.rows("orders")).containsOnlyKeys("2");
  }

  @Test
  void startsAndStopsAtTimes() throws Exception {
    Instant start = Instant.now().minusSeconds(1000);
    try (var producer = topic.producer(Map.of())) {
      for (int i = 0; i < 5; i++) {
        producer.send(topic.record(order(i, 1), start.plusSeconds(i))).get();
      }
    }

    Pipelines.from(
            topic.source().startAt(start.plusSeconds(1)).stopAt(start.plusSeconds(3)).build())
        .to(sink)
        .run()
        .block();
    assertThat(sink.rows("orders")).containsOnlyKeys("1", "2");
    assertThat(topic.committed()).isEqualTo(3);

    Pipelines.from(topic.source().stopAt(Instant.now().plusSeconds(2)).build())
        .to(sink)
        .run()
        .block();
    assertThat(topic.committed()).isEqualTo(5);
  }

  @Test
  void skipsAbortedTransactionsAndEndsPastTheirMarkers() throws Exception {
    try (var producer = topic.producer(Map.of("transactional.id", topic.name))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(topic.record(order(1, 1), Instant.now())).get();
      producer.commitTransaction();
      producer.beginTransaction();
      producer.send(topic.record(order(2, 1), Instant.now())).get();
      producer.abortTransaction();
    }

    EVENTUALLY.until(() -> runToEnd(topic.source()) != null && topic.committed() == 4);

    assertThat(sink.rows("orders")).containsOnlyKeys("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void twoInstancesShareThePartitionsAndOneTakesOver(String protocol) {
    var wide = new KafkaTopic(kafka, 4);
    var source =
        KafkaSource.builder()
            .bootstrapServers(kafka.bootstrapServers())
            .groupId(wide.name)
            .topicPattern(wide.name)
            .property("group.protocol", protocol)
            .build();
    try (RunningPipeline first = Pipelines.from(source).to(sink).start()) {
      EVENTUALLY.until(() -> first.lag().size() == 4);
      try (RunningPipeline second = Pipelines.from(source).to(sink).start()) {
        EVENTUALLY.until(() -> first.lag().size() == 2 && second.lag().size() == 2);
        wide.publish(orders(200));
        EVENTUALLY.until(() -> wide.committed() == 200);
        assertThat(second.summary().records())
            .isPositive()
            .isEqualTo(200 - first.summary().records());
      }
      wide.publish(orders(300));
      EVENTUALLY.until(() -> wide.committed() == 500);
    }
    assertThat(sink.rows("orders")).hasSize(300);
  }

  @Test
  void staysInTheGroupThroughAnOutageLongerThanThePollInterval() {
    topic.publish(orders(500));
    var source =
        topic
            .source()
            .property("max.poll.interval.ms", 2000)
            .property("max.poll.records", 20)
            .build();
    try (RunningPipeline run =
        Pipelines.from(source)
            .delivery(Pipelines.QUICK.withBuffer(50, 1 << 20))
            .to(down(sink))
            .start()) {
      EVENTUALLY.until(() -> run.health().state() == Health.State.DOWN);
      // The lag is refreshed once a second, so four refreshes outlast the poll interval.
      for (long lag = 501; lag <= 504; lag++) {
        topic.publish(order(lag, 1));
        EVENTUALLY.until(run::lag, Map.of(topic.name + "-0", lag)::equals);
      }

      up(sink);
      EVENTUALLY.until(
          () -> topic.committed() == 504 && run.health().isUp() && run.lag().containsValue(0L));
      assertThat(run.summary().records()).as("nothing was read twice").isEqualTo(504);
    }
  }

  @Test
  void partitionsAssignedWhileFullArePausedToo() {
    var wide = new KafkaTopic(kafka, 2);
    var pipeline =
        Pipelines.from(wide.source().property("max.poll.records", 20).build())
            .delivery(Pipelines.QUICK.withBuffer(50, 1 << 20))
            .shutdownTimeout(Duration.ZERO)
            .to(down(sink));
    try (RunningPipeline stays = pipeline.start()) {
      try (RunningPipeline leaves = pipeline.start()) {
        EVENTUALLY.until(() -> stays.lag().size() == 1 && leaves.lag().size() == 1);
        wide.publish(orders(1000));
        EVENTUALLY.until(() -> stays.summary().records() >= 50 && leaves.summary().records() >= 50);
      }
      // The group gives the partition to the member that stays, and the member polls on.
      try (Admin admin = kafka.admin()) {
        EVENTUALLY.until(() -> partitionsOfEachMember(admin, wide.name).equals(List.of(2)));
      }
      long lag = totalLag(stays);
      wide.publish(orders(1000));
      EVENTUALLY.until(() -> totalLag(stays) > lag);
      assertThat(stays.summary().records()).isLessThanOrEqualTo(70);

      up(sink);
      EVENTUALLY.until(() -> wide.committed() == 2000);
    }
    assertThat(sink.rows("orders")).hasSize(1000);
  }

  private static List<Integer> partitionsOfEachMember(Admin admin, String group) throws Exception {
    return admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().stream()
        .map(member -> member.assignment().topicPartitions().size())
        .toList();
  }

  private static long totalLag(RunningPipeline run) {
    return run.lag().values().stream().mapToLong(Long::longValue).sum();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void theEndIsKnownWithTheFirstPageOfABacklog(String protocol) {
    var source =
        KafkaSource.builder()
            .bootstrapServers(kafka.bootstrapServers())
            .groupId(topic.name)
            .topics(topic.name)
            .property("group.protocol", protocol)
            .property("max.poll.records", 10);
    topic.publish(orders(100));
    SourceReader reader = source.build().open(new NoCheckpoints());
    try {
      List<Page> pages;
      do {
        pages = reader.read(Set.of()).block();
      } while (pages.stream().allMatch(page -> page.records().isEmpty()));

      assertThat(pages.get(0).next().offset()).isLessThan(100);
      assertThat(reader.endOffsets()).isEqualTo(Map.of(topic.name + "-0", 100L));
    } finally {
      reader.close().block();
    }
  }

  private static final class NoCheckpoints implements Assignments {
    @Override
    public Mono<Map<String, Position>> assign(List<Partition> partitions) {
      return Mono.just(Map.of());
    }

    @Override
    public Mono<Map<String, Checkpoint>> revoke(Set<String> partitions) {
      return Mono.just(Map.of());
    }

    @Override
    public void lose(Set<String> partitions) {}
  }

  @Test
  void namesASessionTimeoutThatTheBrokerRefuses() {
    assertThatThrownBy(() -> runToEnd(topic.source().property("session.timeout.ms", 900)))
        .hasMessageContaining("group.min.session.timeout.ms");
  }

  @Test
  void aGapInTheLogStopsThePipelineUntilTheCheckpointIsReset() throws Exception {
    topic.publish(order(1, 1));
    runToEnd(topic.source());
    topic.publish(order(2, 1), order(3, 1));
    try (Admin admin = kafka.admin()) {
      var partition = new TopicPartition(topic.name, 0);
      admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2))).all().get();
      assertThatThrownBy(() -> runToEnd(topic.source()))
          .hasMessageContainingAll(partition + "=1", "retention");

      admin
          .alterConsumerGroupOffsets(topic.name, Map.of(partition, new OffsetAndMetadata(2)))
          .all()
          .get();
    }
    runToEnd(topic.source());

    assertThat(sink.rows("orders")).containsOnlyKeys("1", "3");
  }

  @Test
  void aRecreatedTopicIsReportedAndThenReadFromItsStart() throws Exception {
    topic.publish(orders(50));
    try (RunningPipeline run = Pipelines.from(topic.source().build()).to(sink).start();
        Admin admin = kafka.admin()) {
      EVENTUALLY.until(() -> topic.committed() == 50);
      admin.deleteTopics(List.of(topic.name)).all().get();
      EVENTUALLY.until(() -> !admin.listTopics().names().get().contains(topic.name));
      topic.publish(order(1, 2));

      assertThatThrownBy(() -> run.completion().block()).hasMessageContaining("re-created");
    }
    runToEnd(topic.source());

    assertThat(sink.rows("orders").get("1").get("v")).isEqualTo(2L);
  }

  @Test
  void namesAMissingTopicOrAWrongAddress() throws IOException {
    int closedPort;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closedPort = socket.getLocalPort();
    }

    assertThatThrownBy(() -> runToEnd(topic.source().topics(topic.name, "typo")))
        .hasMessageContaining("has no topic typo");
    assertThatThrownBy(() -> runToEnd(topic.source().topics().topicPattern("typo.*")))
        .hasMessageContaining("no topic that matches typo.*");
    assertThatThrownBy(
            () ->
                runToEnd(
                    topic
                        .source()
                        .bootstrapServers("127.0.0.1:" + closedPort)
                        .connectTimeout(Duration.ofMillis(300))))
        .hasMessageContainingAll(":" + closedPort, "does not answer");
    assertThatThrownBy(() -> topic.source().property("enable.auto.commit", true))
        .hasMessageContaining("after the sinks succeed");
  }

  @Test
  void aClientThatIsSlowToStartDoesNotBlameTheBroker() {
    topic.publish(order(1, 1));
    var source =
        topic
            .source()
            .connectTimeout(SlowStart.LIMIT)
            .property("metric.reporters", SlowStart.class.getName());

    assertThat(runToEnd(source).records()).isOne();
    assertThat(SlowStart.stalled).isTrue();
  }

  /** Holds up the client's thread past the limit as it first connects, as a starved CPU does. */
  public static final class SlowStart extends JmxReporter {
    static final Duration LIMIT = Duration.ofSeconds(3);
    static final AtomicBoolean stalled = new AtomicBoolean();

    @Override
    public void metricChange(KafkaMetric metric) {
      if (metric.metricName().tags().containsKey("node-id") && !stalled.getAndSet(true)) {
        Utils.sleep(LIMIT.plusMillis(200).toMillis());
      }
    }
  }

  @Test
  void deadLettersGoToATopicEvenWhenLargerThanARecordMayBe() {
    var random = new Random(1);
    byte[] binary = new byte[900_000];
    random.nextBytes(binary);
    topic.publish(
        List.of(
            order(1, 1).toRecord(),
            new SourceRecord("", 0, null, binary, List.of(Header.of("h", "v")))));
    String dead = topic.name + ".dead";
    var queue = KafkaDeadLetters.of(kafka.bootstrapServers(), dead);

    Pipelines.from(topic.source().stopAtEnd().build()).deadLetters(queue).to(sink).run().block();

    List<SourceRecord> letters = new ArrayList<>();
    Format collecting =
        Format.of(
            record -> {
              letters.add(record);
              return List.of();
            });
    Pipelines.from(topic.source().topics(dead).groupId(dead).stopAtEnd().build())
        .format(collecting)
        .to(sink)
        .run()
        .block();
    assertThat(letters).hasSize(1);
    assertThat(
            new String(letters.get(0).value(), UTF_8)
                .contains(Base64.getEncoder().encodeToString(binary)))
        .isTrue();
    var feedingOnItself =
        Pipelines.from(topic.source().topics().topicPattern(topic.name + ".*").stopAtEnd().build())
            .deadLetters(queue)
            .to(sink);
    assertThatThrownBy(() -> feedingOnItself.run().block())
        .hasMessageContaining("holds dead letters");
  }
}
