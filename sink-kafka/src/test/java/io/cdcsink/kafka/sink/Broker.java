package io.cdcsink.kafka.sink;

import static java.util.Objects.requireNonNull;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.KafkaServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A broker, read through a plain consumer. */
record Broker(KafkaServer server) {
  static final Broker SHARED = new Broker(KafkaServer.shared());

  static String newName() {
    return "t" + UUID.randomUUID().toString().substring(0, 8);
  }

  String servers() {
    return server.bootstrapServers();
  }

  /** The committed records, partition by partition; none if the topic is missing. */
  List<ConsumerRecord<String, String>> records(String topic) {
    return records(topic, "read_committed");
  }

  List<ConsumerRecord<String, String>> records(String topic, String isolation) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", servers(), "isolation.level", isolation, "fetch.max.wait.ms", 10);
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    try (var consumer =
            new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        Admin admin = server.admin()) {
      for (int i = 0, count = consumer.partitionsFor(topic).size(); i < count; i++) {
        var partition = new TopicPartition(topic, i);
        long end =
            TopicAdmin.await(
                    admin
                        .listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition))
                .offset();
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        while (consumer.position(partition) < end) {
          consumer.poll(Duration.ofMillis(50)).forEach(records::add);
        }
      }
    }
    return records;
  }

  /** What compaction would keep: each key's last record, if that holds a row. */
  Map<String, Row> rows(String topic) {
    Map<String, Row> rows = new TreeMap<>();
    for (var record : records(topic)) {
      Object after = record.value() == null ? null : Row.fromJson(record.value()).get("after");
      rows.compute(
          record.key(), (key, old) -> after == null ? null : Row.fromJson(Json.of(after).text()));
    }
    return rows;
  }

  void delete(String topic) {
    try (Admin admin = server.admin()) {
      TopicAdmin.await(admin.deleteTopics(List.of(topic)).all());
      while (TopicAdmin.await(admin.listTopics().names()).contains(topic)) {
        Thread.onSpinWait();
      }
    }
  }

  KafkaSource source(String... topics) {
    return KafkaSource.builder()
        .bootstrapServers(servers())
        .groupId(newName())
        .topics(topics)
        .stopAtEnd()
        .build();
  }

  static SinkSummary deliver(Sink sink, TestChange... changes) {
    return requireNonNull(CdcPipeline.from(MemorySource.of(changes)).to(sink).run().block())
        .sink(sink.name());
  }
}
