package io.cdcsink.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.internal.WrongRow;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example's main method on a real stream that is delivered badly. */
class ExamplesTest {
  private static final Capture SHOP = Capture.named("pg-shop");
  private static final List<SourceRecord> RECORDS = SHOP.records();
  private static final KafkaServer kafka = KafkaServer.shared();
  private static final PostgresDatabase postgres = PostgresServer.shared().newDatabase();

  @BeforeAll
  static void publishTheShop() throws IOException {
    kafka.publish(Redelivery.of(RECORDS, 2));
    postgres.execute(SHOP.schemaSql() + Files.readString(Path.of("tables.sql")));
  }

  @Test
  void searchIndex() throws Exception {
    ElasticsearchServer elasticsearch = ElasticsearchServer.shared();

    run(SearchIndex::main, elasticsearch.url(), "search", "customers");

    assertThat(wrongCustomers(elasticsearch.rows("customer-search"))).isEmpty();
  }

  @Test
  void cacheInvalidation() throws Exception {
    String email = SHOP.expected("customers").get("5000").text("email");
    try (RedisServer redis = RedisServer.start(Map.of())) {
      Stream.of("customer:5000", "login:" + email, "order-page:37", "customer:unchanged")
          .forEach(key -> redis.command("SET", key, "cached"));

      run(CacheInvalidation::main, redis.url(), "cache", ".*");

      assertThat(redis.keys("")).containsExactly("customer:unchanged");
    }
  }

  @Test
  void readReplica() throws Exception {
    run(ReadReplica::main, postgres.url(), "replica", ".*");

    assertThat(SHOP.wrongRows(table -> postgres.rows(table, SHOP.keys().get(table)))).isEmpty();
    assertThat(postgres.query("TABLE cdcsink.checkpoints")).isNotEmpty();
  }

  @Test
  void auditLog() throws Exception {
    run(AuditLog::main, postgres.url(), "audit", "customers");

    assertThat(postgres.query("TABLE audit_log")).hasSameSizeAs(envelopes("customers"));
    String newest =
        "SELECT DISTINCT ON (row_id) row_id, new_row FROM audit_log ORDER BY row_id, entry DESC";
    Map<String, Row> rows = new TreeMap<>();
    postgres
        .query("SELECT * FROM (" + newest + ") newest WHERE new_row IS NOT NULL")
        .forEach(
            entry ->
                rows.put(entry.text("row_id"), Row.fromJson(Json.of(entry.get("new_row")).text())));
    assertThat(wrongCustomers(rows)).isEmpty();
  }

  @Test
  void revenuePerMinute() throws Exception {
    Map<Instant, List<BigDecimal>> totals = new TreeMap<>();
    for (Row envelope : envelopes("orders")) {
      if (envelope.text("op").equals("c")) {
        Map<?, ?> order = (Map<?, ?>) envelope.get("after");
        totals
            .computeIfAbsent(
                Instant.parse((String) order.get("placed_at")).truncatedTo(ChronoUnit.MINUTES),
                minute -> new ArrayList<>())
            .add(
                new BigDecimal(
                    new BigInteger(Base64.getDecoder().decode((String) order.get("total"))), 2));
      }
    }

    run(RevenuePerMinute::main, postgres.url(), "revenue", "orders");

    assertThat(postgres.query("TABLE revenue_per_minute"))
        .hasSize(totals.size())
        .allSatisfy(
            row -> {
              List<BigDecimal> expected = totals.get(row.get("minute", Instant.class));
              assertThat(expected).hasSize(row.get("orders", Integer.class));
              assertThat(row.get("revenue", BigDecimal.class))
                  .isEqualByComparingTo(expected.stream().reduce(BigDecimal.ZERO, BigDecimal::add));
            });
  }

  @Test
  void aSinkOfOnesOwn(@TempDir Path folder) throws Exception {
    run(FolderSink::main, folder.toString(), "folder", "customers");

    try (Stream<Path> tables = Files.list(folder)) {
      assertThat(wrongCustomers(FolderSinkTest.rowsIn(tables.findFirst().orElseThrow()))).isEmpty();
    }
  }

  /** Runs a program until its group has committed all of these tables' records. */
  private static void run(Consumer<String[]> main, String destination, String group, String tables)
      throws Exception {
    long records = recordsIn("shop\\.public\\." + tables);
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try {
      Future<?> running =
          thread.submit(() -> main.accept(new String[] {kafka.bootstrapServers(), destination}));
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(250))
          .until(() -> running.isDone() || kafka.committed(group) == records);
      if (running.isDone()) {
        running.get();
      }
    } finally {
      thread.shutdownNow();
    }
  }

  /** The demo's test publishes to the same topics. */
  private static long recordsIn(String topics) throws Exception {
    try (Admin admin = kafka.admin()) {
      Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
      admin
          .describeTopics(
              admin.listTopics().names().get().stream()
                  .filter(name -> name.matches(topics))
                  .toList())
          .allTopicNames()
          .get()
          .forEach(
              (name, topic) ->
                  topic
                      .partitions()
                      .forEach(
                          part ->
                              ends.put(
                                  new TopicPartition(name, part.partition()),
                                  OffsetSpec.latest())));
      return admin.listOffsets(ends).all().get().values().stream()
          .mapToLong(end -> end.offset())
          .sum();
    }
  }

  private static List<Row> envelopes(String table) {
    return RECORDS.stream()
        .filter(record -> record.topic().equals("shop.public." + table) && record.value() != null)
        .map(record -> Row.fromJson(new String(record.value(), UTF_8)))
        .toList();
  }

  private static List<WrongRow> wrongCustomers(Map<String, Row> rows) {
    return WrongRow.between("customers", SHOP.expected("customers"), rows);
  }
}
