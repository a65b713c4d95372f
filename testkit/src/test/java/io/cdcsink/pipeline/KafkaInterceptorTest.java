package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.source.SourceLog;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.KafkaServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
class KafkaInterceptorTest {
  private static final int KEPT = 5;
  private static final int SENT = 50;

  /** Leaves out the next offsets, as tracing agents do, and drops all but the first records. */
  public static final class Rebuilding implements ConsumerInterceptor<byte[], byte[]> {
    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
      Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> kept = new HashMap<>();
      for (TopicPartition partition : records.partitions()) {
        kept.put(
            partition, records.records(partition).stream().filter(r -> r.offset() < KEPT).toList());
      }
      kept.values().removeIf(List::isEmpty);
      return new ConsumerRecords<>(kept, Map.of());
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void runsAndToolsReadWhatAnInterceptorLeavesAndEndPastTheRest(String protocol) {
    var topic = new KafkaTopic(KafkaServer.shared(), 1);
    try (var producer = topic.producer(Map.of("transactional.id", topic.name))) {
      producer.initTransactions();
      producer.beginTransaction();
      for (int id = 0; id < SENT; id++) {
        var unused = producer.send(topic.record(order(id, 1), Instant.now()));
      }
      producer.commitTransaction();
    }
    KafkaSource source =
        KafkaSource.builder()
            .bootstrapServers(topic.kafka.bootstrapServers())
            .groupId(topic.name)
            .topics(topic.name)
            .property("group.protocol", protocol)
            .property("interceptor.classes", Rebuilding.class.getName())
            .stopAtEnd()
            .build();
    long end = SENT + 1; // the transaction's marker
    List<Long> offsets = new ArrayList<>();
    try (SourceLog log = source.openLog()) {
      await().atMost(Duration.ofSeconds(60)).until(() -> log.extents().get(0).end() == end);
      log.read(
          Map.of(topic.name + "-0", 0L),
          Map.of(topic.name + "-0", end),
          page -> {
            page.records().forEach(record -> offsets.add(record.offset()));
            return true;
          });
    }
    MemorySink sink = MemorySink.create();

    Pipelines.from(source).to(sink).run().block();

    assertThat(offsets).containsExactly(0L, 1L, 2L, 3L, 4L);
    assertThat(sink.rows("orders")).hasSize(KEPT);
    assertThat(topic.committed()).isEqualTo(end);
  }
}
