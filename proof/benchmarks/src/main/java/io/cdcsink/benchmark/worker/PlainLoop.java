package io.cdcsink.benchmark.worker;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.benchmark.plain.PlainWriter;
import io.cdcsink.benchmark.plain.PlainWriter.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The hand-written consumer: poll, parse into a Jackson tree, write with no guard, commit. */
final class PlainLoop {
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
        PlainWriter writer = job.scenario().plainWriter(job.url())) {
      consumer.subscribe(job.workload().topics());
      for (int read = 0; read < job.workload().changes(); ) {
        List<Write> writes = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
          JsonNode value = PlainWriter.JSON.readTree(record.value());
          writes.add(toWrite(job.workload().schemas() ? value.get("payload") : value));
        }
        if (!writes.isEmpty()) {
          writer.write(writes);
          read += writes.size();
          // Live, a commit for every change or two would be most of the work.
          if (!job.live() && writer.commitsEachWrite()) {
            consumer.commitAsync();
          }
        }
      }
      writer.finish();
      consumer.commitSync();
    }
  }

  private static Write toWrite(JsonNode envelope) {
    JsonNode after = envelope.get("after");
    long id = (after.isNull() ? envelope.get("before") : after).get("id").asLong();
    return new Write(envelope.get("source").get("table").asText(), id, after);
  }
}
