package io.cdcsink.benchmark.worker;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** What one would write by hand: poll, parse into a Jackson tree, write with no guard, commit. */
final class PlainLoop {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A row to put, or with a null node for a row, to delete. */
  record Write(String table, long id, JsonNode row) {}

  /** Writes one poll's changes, and returns once the destination has them. */
  interface Writer extends Closeable {
    void write(List<Write> writes) throws Exception;

    @Override
    default void close() throws IOException {}
  }

  private PlainLoop() {}

  static void run(Job job) throws Exception {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            job.kafka(),
            "group.id",
            job.group(),
            "auto.offset.reset",
            "earliest",
            "enable.auto.commit",
            false,
            "max.poll.records",
            2_000,
            "interceptor.classes",
            Signals.class.getName());
    try (var consumer =
            new KafkaConsumer<>(
                settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        Writer writer = writer(job)) {
      consumer.subscribe(job.topics());
      for (int read = 0; read < job.changes(); ) {
        List<Write> writes = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
          JsonNode value = JSON.readTree(record.value());
          writes.add(toWrite(job.schemas() ? value.get("payload") : value));
        }
        if (!writes.isEmpty()) {
          writer.write(writes);
          read += writes.size();
          if (!job.live()) { // live, a commit for every change or two would be most of the work
            consumer.commitAsync();
          }
        }
      }
      consumer.commitSync();
    }
  }

  private static Write toWrite(JsonNode envelope) {
    JsonNode after = envelope.get("after");
    long id = (after.isNull() ? envelope.get("before") : after).get("id").asLong();
    return new Write(envelope.get("source").get("table").asText(), id, after);
  }

  private static Writer writer(Job job) throws Exception {
    return switch (job.destination()) {
      case NONE -> writes -> {};
      case REDIS -> new PlainRedis(URI.create(job.url()));
      case POSTGRES -> new PlainPostgres(URI.create(job.url()));
      case ELASTICSEARCH -> new PlainElasticsearch(URI.create(job.url()));
    };
  }

  static byte[] json(JsonNode row) throws IOException {
    return JSON.writeValueAsBytes(row);
  }
}
