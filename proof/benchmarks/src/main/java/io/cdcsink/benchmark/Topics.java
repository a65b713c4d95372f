package io.cdcsink.benchmark;

import io.cdcsink.benchmark.documents.OrderLog;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.KafkaServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The broker, and the workloads that have been published to it. */
final class Topics implements AutoCloseable {
  private static final int PARTITIONS = 6;

  private final KafkaServer kafka;
  private final Map<Workload, ChangeLog> published = new HashMap<>();

  private Topics(KafkaServer kafka) {
    this.kafka = kafka;
  }

  static Topics onOwnBroker() {
    // The delay lets a Connect sink's tasks join in one rebalance, before a run is timed.
    return new Topics(KafkaServer.start(Map.of("group.initial.rebalance.delay.ms", "300")));
  }

  /** The test kit's shared broker may still hold the topics of an earlier benchmark. */
  static Topics onSharedBroker() {
    return new Topics(KafkaServer.shared());
  }

  String servers() {
    return kafka.bootstrapServers();
  }

  /** Publishes the workload, unless the broker already has it. */
  ChangeLog filled(Workload workload) {
    return published.computeIfAbsent(workload, this::publish);
  }

  /** Publishes the orders, unless the broker already has their topics. */
  void fill(OrderLog log) throws Exception {
    try (var admin = kafka.admin()) {
      if (admin.listTopics().names().get().containsAll(log.topics())) {
        return;
      }
    }
    kafka.createTopics(PARTITIONS, log.topics());
    try (var producer = producer(Duration.ofMillis(100))) {
      log.publish(producer);
    }
  }

  String newTopic() {
    String name = "live-" + UUID.randomUUID();
    kafka.createTopics(1, List.of(name));
    return name;
  }

  ChangeLog empty(Workload workload) {
    kafka.createTopics(partitions(workload), workload.topics());
    return new ChangeLog(workload);
  }

  private ChangeLog publish(Workload workload) {
    ChangeLog log = empty(workload);
    long records = records(workload);
    if (records == workload.changes()) {
      return log;
    }
    if (records > 0) {
      throw new IllegalStateException(
          workload.topics() + " is partly filled. Stop the shared broker, or use another size");
    }
    try (var producer = producer(Duration.ofMillis(100))) {
      for (int place = 0; place < workload.changes(); place++) {
        send(producer, log.record(place));
      }
    }
    return log;
  }

  private static int partitions(Workload workload) {
    return workload.tables() == 1 ? PARTITIONS : 1;
  }

  private long records(Workload workload) {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (String topic : workload.topics()) {
      for (int partition = 0; partition < partitions(workload); partition++) {
        ends.put(new TopicPartition(topic, partition), OffsetSpec.latest());
      }
    }
    try (var admin = kafka.admin()) {
      return admin
          .listOffsets(ends)
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join()
          .values()
          .stream()
          .mapToLong(end -> end.offset())
          .sum();
    }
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
