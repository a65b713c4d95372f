package io.cdcsink.benchmark.destination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.kafka.sink.KafkaSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.internal.CompactedTopic;
import io.cdcsink.testkit.server.KafkaServer;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;

/** A second broker. Its topics have six partitions. */
final class Kafka implements Destination {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final KafkaServer server =
      KafkaServer.start(
          Map.of("log.cleanup.policy", "compact", "log.segment.delete.delay.ms", "0"));
  private final Map<String, CompactedTopic> topics = new HashMap<>();

  static Sink sink(String url) {
    return KafkaSink.builder(URI.create(url).getAuthority()).build();
  }

  @Override
  public Map<String, ?> sinkSettings() {
    return Map.of("kafka", Map.of("bootstrapServers", server.bootstrapServers()));
  }

  @Override
  public String url() {
    return "kafka://" + server.bootstrapServers();
  }

  @Override
  public boolean hasOneAddress() {
    return false;
  }

  @Override
  public void reset(Workload workload) throws ExecutionException, InterruptedException {
    topics.values().forEach(CompactedTopic::close);
    try (Admin admin = server.admin()) {
      admin.deleteTopics(topics.keySet()).all().get();
      while (!Collections.disjoint(admin.listTopics().names().get(), topics.keySet())) {
        Thread.onSpinWait();
      }
    }
    topics.clear();
    server.createTopics(workload.tables() == 1 ? 6 : 1, workload.tableNames());
    workload.tableNames().forEach(table -> topics.put(table, new CompactedTopic(server, table)));
  }

  @Override
  public Map<Integer, JsonNode> read(String table, List<Integer> keys)
      throws IOException, ExecutionException, InterruptedException {
    Map<String, String> values = requireNonNull(topics.get(table)).values();
    Map<Integer, JsonNode> rows = new HashMap<>();
    for (int key : keys) {
      String value = values.get(String.valueOf(key));
      if (value != null) {
        JsonNode json = JSON.readTree(value);
        rows.compute(key, (same, none) -> json.has("cdcsink") ? json.get("after") : json);
      }
    }
    return rows;
  }

  /** The keys and values that compaction would keep. */
  @Override
  public long bytes() throws ExecutionException, InterruptedException {
    long bytes = 0;
    for (CompactedTopic topic : topics.values()) {
      for (Map.Entry<String, String> record : topic.values().entrySet()) {
        bytes += (record.getKey() + record.getValue()).getBytes(UTF_8).length;
      }
    }
    return bytes;
  }

  @Override
  public void close() {
    topics.values().forEach(CompactedTopic::close);
    server.close();
  }
}
