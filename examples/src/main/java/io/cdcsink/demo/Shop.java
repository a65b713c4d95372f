package io.cdcsink.demo;

import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.server.KafkaServer;
import java.util.List;

/** The demo's source database, as Debezium captured it. */
final class Shop {
  static final Capture CAPTURE = Capture.named("pg-shop");

  private static final long SEED = 1;

  private Shop() {}

  /** The records of its tables, without heartbeats and transaction markers. */
  static List<SourceRecord> records() {
    return CAPTURE.records().stream()
        .filter(record -> record.topic().startsWith("shop.public."))
        .toList();
  }

  /** With the rewinds and late copies that restarts and retries cause. */
  static List<SourceRecord> redelivered(List<SourceRecord> records) {
    return Redelivery.of(records, SEED);
  }

  static int finalRows() {
    return CAPTURE.keys().keySet().stream().mapToInt(table -> CAPTURE.expected(table).size()).sum();
  }

  static KafkaSource.Builder topics(KafkaServer kafka, String group) {
    return KafkaSource.builder()
        .bootstrapServers(kafka.bootstrapServers())
        .groupId(group)
        .topicPattern("shop\\.public\\..*");
  }
}
