package io.cdcsink.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.operations.Checkpoints;
import io.cdcsink.operations.DeadLetters;
import io.cdcsink.operations.Rebuild;
import io.cdcsink.operations.Verify;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.Health;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.OpenSearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Joined documents from a pipeline file, on real servers, against a SQL join of the same rows. */
class DocumentsTest {
  private static final Capture SHOP = Capture.named("pg-shop");
  private static final String DEFINITION =
      """
      tables:
        products: {types: {price: "decimal(10,2)", attrs: json}}
        orders: {types: {id: bigint, status: text, total: "decimal(12,2)"}}
        order_items: {types: {unit_price: "decimal(10,2)"}}
      documents:
        NAME:
          root: orders
          columns: [id, status, total]
          with:
            customer:
              table: customers
              join: {customer_id: id}
              columns: [full_name, tier]
            lines:
              table: order_items
              join: {id: order_id}
              many: true
              columns: [line_no, unit_price]
              with:
                product: {table: products, join: {product_id: id}, columns: [title]}
      """;
  private static final String JOIN =
      """
      SELECT o.id, o.status, o.total,
        (SELECT jsonb_build_object('full_name', full_name, 'tier', tier) FROM customers WHERE id = o.customer_id) AS customer,
        (SELECT coalesce(jsonb_agg(jsonb_build_object('line_no', line_no, 'unit_price', unit_price, 'product',
           (SELECT jsonb_build_object('title', title) FROM products WHERE id = i.product_id)) ORDER BY line_no), '[]')
         FROM order_items i WHERE order_id = o.id) AS lines
      FROM orders o
      """;
  private static Map<String, Row> expected;

  @TempDir private Path folder;
  private final String name = "d" + System.nanoTime();
  private final RedisServer redis = RedisServer.shared();

  @BeforeAll
  static void joinInSql() {
    PostgresDatabase source = PostgresServer.shared().newDatabase();
    source.execute(SHOP.schemaSql());
    for (String table : List.of("customers", "products", "orders", "order_items")) {
      String rows = Json.of(SHOP.expected(table).values().stream().map(Row::toMap).toList()).text();
      source.execute(
          "INSERT INTO %s SELECT * FROM jsonb_populate_recordset(NULL::%1$s, $rows$%s$rows$)"
              .formatted(table, rows));
    }
    source.execute("CREATE TABLE joined AS " + JOIN);
    expected = source.rows("joined", List.of("id"));
    assertThat(expected).hasSizeGreaterThan(50);
  }

  private CdcPipeline load(String yaml) throws IOException {
    return PipelineFile.load(
        Files.writeString(folder.resolve("p.yaml"), yaml.replace("NAME", name)), Map.of());
  }

  private String fromFile(String sinks) {
    return "name: NAME\nsource: {file: '%s'}\n%scheckpoints: {file: checkpoints.json}\nsinks:\n%s\n"
        .formatted(SHOP.file().toAbsolutePath(), DEFINITION, sinks);
  }

  private String toRedis() {
    return "  - {redis: {url: '%s'}, tables: [NAME]}".formatted(redis.url());
  }

  @Test
  void everySinkGetsTheJoinAndALostCopyIsRefilledFromTheState() throws IOException {
    PostgresDatabase copy = PostgresServer.shared().newDatabase();
    String yaml =
        fromFile(
            toRedis()
                + "\n  - {postgres: {url: '%s', createTables: true}, tables: [NAME]}"
                    .formatted(copy.url()));

    load(yaml).run().block();

    assertThat(redis.rows(name)).isEqualTo(expected);
    assertThat(copy.rows(name, List.of("id"))).isEqualTo(expected);
    assertThat(
            copy.query(
                "SELECT DISTINCT pg_typeof(lines)::text AS l, pg_typeof(customer)::text AS c FROM "
                    + name))
        .containsExactly(Row.of(Map.of("l", "jsonb", "c", "jsonb")));
    assertThat(folder.resolve(name + "-documents.db")).exists();

    copy.execute("TRUNCATE " + name);
    assertThat(load(yaml).run().block().records()).isZero();
    assertThat(copy.rows(name, List.of("id"))).isEqualTo(expected);

    redis.command("DEL", name + ":" + expected.keySet().iterator().next());
    copy.execute(
        "UPDATE %1$s SET lines = '[0]' WHERE id = (SELECT max(id) FROM %1$s)".formatted(name));
    var found = Verify.of(load(yaml)).repair().run();
    assertThat(found.copies().get("document-state").examples()).isEmpty();
    assertThat(found.copies().get("redis").examples()).hasSize(1);
    assertThat(found.copies().get("postgres").examples()).hasSize(1);
    assertThat(found.isClean()).isTrue();
    assertThat(redis.rows(name)).isEqualTo(expected);
    assertThat(copy.rows(name, List.of("id"))).isEqualTo(expected);
  }

  @Test
  void maxwellNeedsNoOldRowAndNoSchemas() throws IOException {
    String change =
        "{\"database\":\"shop\",\"table\":\"%s\",\"type\":\"%s\",\"ts\":%d,\"data\":%s}";
    Files.write(
        folder.resolve("log.jsonl"),
        List.of(
            change.formatted("lines", "insert", 1, "{\"id\":10,\"order_id\":1}"),
            change.formatted("lines", "insert", 2, "{\"id\":11,\"order_id\":1}"),
            change.formatted("orders", "insert", 3, "{\"id\":1}"),
            change.formatted("orders", "insert", 4, "{\"id\":2}"),
            change.formatted("lines", "update", 5, "{\"id\":10,\"order_id\":2}"),
            change.formatted("lines", "delete", 6, "{\"id\":11}")));
    load("""
        name: NAME
        source: {file: log.jsonl}
        format: maxwell
        tables: {orders: {key: [id]}, lines: {key: [id]}}
        documents: {NAME: {root: orders, with: {lines: {table: lines, join: {id: order_id}, many: true}}}}
        sinks:
        """
            + toRedis())
        .run()
        .block();
    assertThat(redis.rows(name))
        .isEqualTo(
            Map.of(
                "1", Row.fromJson("{\"id\":1,\"lines\":[]}"),
                "2", Row.fromJson("{\"id\":2,\"lines\":[{\"id\":10,\"order_id\":2}]}")));
  }

  @Test
  void aRebuildRefusesATargetWithBothTablesAndDocuments() throws IOException {
    PostgresDatabase copy = PostgresServer.shared().newDatabase();
    copy.execute("CREATE TABLE customers (id int PRIMARY KEY)");
    String sink =
        "  - {postgres: {url: '%s', createTables: true, newColumns: ignore%s}, tables: [NAME, customers]}";
    String shared = fromFile(sink.formatted(copy.url(), ", target: one"));
    String apart = fromFile(sink.formatted(copy.url(), ""));

    load(apart).run().block();

    for (String table : List.of("customers", name)) {
      assertThatThrownBy(Rebuild.of(load(shared), "postgres", "fresh").table(table)::run)
          .hasMessageContaining("holds both tables and joined documents");
    }
    assertThat(Rebuild.of(load(apart), "postgres", "fresh").table("customers").run().rows())
        .isPositive();
  }

  private interface Search {
    Row call(String method, String path, String json);
  }

  @Test
  void elasticsearchMapsTheJoinedTypes() throws IOException {
    var server = ElasticsearchServer.shared();
    checkIndices("elasticsearch", server.url(), server::call);
    String yaml = Files.readString(folder.resolve("p.yaml"));
    server.call("DELETE", "/" + name + "/_doc/" + expected.keySet().iterator().next(), "");
    Rebuild.of(load(yaml), "elasticsearch", name + "-v2").run();
    assertThat(server.rows(name + "-v2")).isEqualTo(expected);
    assertThat(Verify.of(load(yaml)).run().copies().values())
        .hasSize(3)
        .allMatch(copy -> copy.left() == 0);
    assertThat(server.rows(name)).isEqualTo(expected);
  }

  @Test
  void openSearchMapsTheJoinedTypes() throws IOException {
    var server = OpenSearchServer.shared();
    checkIndices("opensearch", server.url(), server::call);
    assertThat(server.rows(name)).isEqualTo(expected);
  }

  private void checkIndices(String kind, String url, Search search) throws IOException {
    load(fromFile(
            "  - {%s: {url: '%s'}, tables: {NAME: {nested: [lines]}}}\n  - {%1$s: {url: '%2$s'}, name: plain, tables: {NAME: {target: NAME-plain}}}"
                .formatted(kind, url)))
        .run()
        .block();
    for (String index : List.of(name, name + "-plain")) {
      search.call("POST", "/" + index + "/_refresh", "");
      String types =
          Json.of(
                  search
                      .call("GET", "/" + index + "/_field_caps?fields=lines.unit_price", "")
                      .get("fields"))
              .text();
      assertThat(types).contains("\"type\":\"double\"");
    }
    Map<?, ?> line =
        (Map<?, ?>)
            expected.values().stream()
                .flatMap(order -> ((List<?>) order.get("lines")).stream())
                .findFirst()
                .orElseThrow();
    long matching =
        expected.values().stream()
            .filter(
                order ->
                    ((List<?>) order.get("lines"))
                        .stream()
                            .map(each -> (Map<?, ?>) each)
                            .anyMatch(
                                each ->
                                    each.get("line_no").equals(line.get("line_no"))
                                        && each.get("unit_price").equals(line.get("unit_price"))))
            .count();
    String query =
        "{\"query\":{\"nested\":{\"path\":\"lines\",\"query\":{\"bool\":{\"filter\":[{\"term\":{\"lines.line_no\":%s}},{\"term\":{\"lines.unit_price\":%s}}]}}}}}"
            .formatted(line.get("line_no"), line.get("unit_price"));
    assertThat(search.call("POST", "/" + name + "/_count", query).get("count")).isEqualTo(matching);
  }

  private List<SourceRecord> redelivered() {
    return Redelivery.of(
            SHOP.records().stream()
                .filter(record -> record.topic().startsWith("shop.public."))
                .toList(),
            1)
        .stream()
        .map(
            record ->
                new SourceRecord(
                    name + "." + record.topic(), 0, record.key(), record.value(), record.headers()))
        .toList();
  }

  @Test
  void aRunFromKafkaEndsWhenBothStagesHave() throws IOException {
    KafkaServer kafka = KafkaServer.shared();
    kafka.publish(redelivered());
    String source =
        "kafka: {bootstrapServers: '%s', topicPattern: 'NAME\\..*', stopAt: end}"
            .formatted(kafka.bootstrapServers());
    RunSummary summary =
        load("name: NAME\nsource: {%s}\n%ssinks:\n%s\n".formatted(source, DEFINITION, toRedis()))
            .run()
            .block();
    assertThat(redis.rows(name)).isEqualTo(expected);
    assertThat(summary.sink("redis").superseded()).isZero();
  }

  @Test
  void twoInstancesShareKafkaAndAStateInPostgres() throws IOException {
    KafkaServer kafka = KafkaServer.shared();
    List<SourceRecord> records = redelivered();
    kafka.publish(records.subList(0, records.size() / 2));
    String yaml =
        "name: NAME\nsource: {kafka: {bootstrapServers: '%s', topicPattern: 'NAME\\..*'}}\n%sdocumentState: {postgres: '%s'}\nsinks:\n%s\n"
            .formatted(
                kafka.bootstrapServers(),
                DEFINITION,
                PostgresServer.shared().newDatabase().url(),
                toRedis());
    try (RunningPipeline one = load(yaml).start()) {
      try (RunningPipeline other = load(yaml).start()) {
        await()
            .atMost(Duration.ofMinutes(2))
            .until(() -> other.health().isUp() && !redis.keys(name).isEmpty());
        kafka.publish(records.subList(records.size() / 2, records.size()));
      }
      await()
          .atMost(Duration.ofMinutes(2))
          .ignoreExceptionsInstanceOf(
              NullPointerException.class) // a key was deleted while being read
          .untilAsserted(() -> assertThat(redis.rows(name)).isEqualTo(expected));
      assertThat(one.health().state()).isNotEqualTo(Health.State.FAILED);
    }
  }

  @Test
  void aRedriveRendersADocumentAgain() throws IOException {
    String yaml = fromFile(toRedis()) + "deadLetters: {file: dead.jsonl}\n";
    load(yaml + "documentState: {maxDocumentBytes: 700}\n").run().block();
    int missing = expected.size() - redis.rows(name).size();
    assertThat(missing).isPositive();

    assertThat(DeadLetters.of(load(yaml)).redrive().resolved()).isEqualTo(missing);

    assertThat(load(yaml).run().block().sink("redis").applied()).isEqualTo(missing);
    assertThat(redis.rows(name)).isEqualTo(expected);
    assertThat(DeadLetters.of(load(yaml)).list().groups()).isEmpty();
  }

  @Test
  void aNewRedactionStopsUntilAResetHasClearedTheOldValues() throws IOException {
    String yaml = fromFile(toRedis());
    Path state = folder.resolve(name + "-documents.db");
    load(yaml).run().block();
    assertThat(Files.readString(state, ISO_8859_1).contains("@example.com")).isTrue();
    String redacting =
        yaml.replace(
            "\ntables:\n",
            "\nredactSecret: a secret of enough length\ntables:\n  customers: {redact: [email]}\n");
    assertThatThrownBy(() -> load(redacting).run().block())
        .hasMessageContaining("In sink document-state, redact was added");

    Checkpoints.of(load(redacting)).resetToBeginning().run();
    load(redacting).run().block();

    assertThat(Files.readString(state, ISO_8859_1).contains("@example.com")).isFalse();
    assertThat(redis.rows(name)).isEqualTo(expected);
  }

  @Test
  void aNewTargetStopsUntilItIsAccepted() throws IOException {
    load(fromFile(toRedis())).run().block();
    String moved = fromFile(toRedis().replace("[NAME]", "{NAME: {target: other-NAME}}"));
    assertThatThrownBy(() -> load(moved).run().block())
        .hasMessageContaining("target changed for table " + name);
    assertThat(Checkpoints.of(load(moved)).accept("redis").run()).hasSize(1);
    assertThat(load(moved).run().block().sink("redis").read()).isZero();
  }

  @Test
  void aWrongDefinitionIsRefusedWithItsLineAndTheNearestName() {
    String yaml = fromFile(toRedis());
    Map<String, List<String>> mistakes =
        Map.of(
            yaml.replace("many:", "mani:"), List.of("line 19", "Did you mean \"many\""),
            yaml.replace("{product_id: id}, columns", "{product_id: id}, colums"),
                List.of("line 22", "Did you mean \"columns\""),
            yaml.replace("        join: {id: order_id}\n", ""),
                List.of("line 16", "lines needs \"join\""),
            yaml.replace("{id: order_id}", "{id: orderid}"),
                List.of("line 18", "nearest name is \"order_id\""),
            yaml.replace("full_name", "fullname"),
                List.of("line 15", "nearest name is \"full_name\""),
            yaml.replace("table: customers", "table: customer"),
                List.of("line 13", "nearest name is \"public.customers\""),
            yaml.replace("  orders: {types", "  orders: {drop: [customer_id], types"),
                List.of("line 14", "join names column \"customer_id\""),
            yaml.replace(
                    "    with:\n      customer:",
                    "    with: &w\n      loop: {table: orders, join: {id: id}, with: *w}\n      customer:"),
                List.of("at most 8 deep"));
    mistakes.forEach(
        (wrong, words) ->
            assertThatThrownBy(() -> load(wrong).run().block())
                .hasMessageContainingAll(words.toArray(String[]::new)));
  }
}
