package io.cdcsink.benchmark;

import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.KafkaServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The broker, and the workloads that have been published to it. */
final class Topics implements AutoCloseable {
  private static final int PARTITIONS = 6;

  // The delay lets a Connect sink's tasks join in one rebalance. It is over before a run is timed.
  private final KafkaServer kafka =
      KafkaServer.start(Map.of("group.initial.rebalance.delay.ms", "300"));
  private final Map<Workload, ChangeLog> published = new HashMap<>();

  String servers() {
    return kafka.bootstrapServers();
  }

  /** Publishes the workload, unless that has been done. */
  ChangeLog filled(Workload workload) {
    return published.computeIfAbsent(workload, this::publish);
  }

  ChangeLog empty(Workload workload) {
    kafka.createTopics(workload.tables() == 1 ? PARTITIONS : 1, workload.topics());
    return new ChangeLog(workload);
  }

  private ChangeLog publish(Workload workload) {
    ChangeLog log = empty(workload);
    try (var producer = producer(Duration.ofMillis(100))) {
      for (int place = 0; place < workload.changes(); place++) {
        send(producer, log.record(place));
      }
    }
    return log;
  }

  KafkaProducer<byte[], byte[]> producer(Duration linger) {
    // One request at a time: a new partition can refuse the first, and take the second.
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            servers(),
            "batch.size",
            128 << 10,
            "linger.ms",
            linger.toMillis(),
            "max.in.flight.requests.per.connection",
            1);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // a lost record shows as a run that cannot end
  static void send(KafkaProducer<byte[], byte[]> producer, SourceRecord record) {
    producer.send(new ProducerRecord<>(record.topic(), record.key(), record.value()));
  }

  @Override
  public void close() {
    kafka.close();
  }
}
