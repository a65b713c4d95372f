package io.cdcsink.pipeline;

import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.KafkaServer;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A topic of one test's own, which is also its group's name. */
final class KafkaTopic {
  final KafkaServer kafka;
  final String name = "t-" + UUID.randomUUID();

  KafkaTopic(KafkaServer kafka, int partitions) {
    this.kafka = kafka;
    kafka.createTopics(partitions, List.of(name));
  }

  KafkaSource.Builder source() {
    return KafkaSource.builder()
        .bootstrapServers(kafka.bootstrapServers())
        .groupId(name)
        .topics(name)
        .property("heartbeat.interval.ms", 200);
  }

  void publish(TestChange... changes) {
    publish(Stream.of(changes).map(TestChange::toRecord).toList());
  }

  void publish(List<SourceRecord> records) {
    kafka.publish(
        records.stream()
            .map(r -> new SourceRecord(name, 0, r.key(), r.value(), r.headers()))
            .toList());
  }

  KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
    Map<String, Object> properties = new HashMap<>(more);
    properties.put("bootstrap.servers", kafka.bootstrapServers());
    return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
  }

  ProducerRecord<byte[], byte[]> record(TestChange change, Instant time) {
    return new ProducerRecord<>(
        name, null, time.toEpochMilli(), change.toRecord().key(), change.toRecord().value());
  }

  long committed() {
    return kafka.committed(name);
  }
}
