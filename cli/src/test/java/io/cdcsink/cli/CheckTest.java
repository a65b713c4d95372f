package io.cdcsink.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.change.Row;
import io.cdcsink.check.Finding;
import io.cdcsink.operations.Check;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import io.cdcsink.testkit.server.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

/** {@code check} against real servers. */
class CheckTest {
  private static final String OBJECTS =
      """
      SELECT nspname::text v FROM pg_namespace UNION ALL SELECT relname FROM pg_class
      UNION ALL SELECT pubname FROM pg_publication
      UNION ALL SELECT slot_name FROM pg_replication_slots WHERE database = current_database() ORDER BY 1""";
  private static final String ITEMS =
      "CREATE TABLE items (id int PRIMARY KEY, label text, n bigint)";

  private final PostgresDatabase shop = PostgresServer.shared().newDatabase();
  private final PostgresDatabase copy = PostgresServer.shared().newDatabase();

  @TempDir Path folder;

  @AfterEach
  void dropTheSlot() {
    await()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                shop.execute(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
  }

  @SuppressWarnings("AnnotateFormatMethod") // a test makes its template of several parts
  private String file(String yaml, Object... values) throws IOException {
    return Files.writeString(folder.resolve("p.yaml"), yaml.formatted(values)).toString();
  }

  private String embedded(String more) throws IOException {
    return file(
        "source: {debezium: {url: '%s', slot: %s, stopAt: end}}\nsinks: [{postgres: {url: '%s'}}]\n%s",
        shop.url(), shop.name(), copy.url(), more);
  }

  private static String cdcsink(int status, String... args) {
    var out = new StringWriter();
    var writer = new PrintWriter(out);
    assertThat(Main.commandLine().setOut(writer).setErr(writer).execute(args))
        .as("%s", out)
        .isEqualTo(status);
    return out.toString();
  }

  @Test
  void aSoundPipelinePassesAndNothingIsCreated() throws IOException {
    shop.execute(
        ITEMS
            + "; INSERT INTO items VALUES (1, 'a', 2); CREATE TABLE keyless (a int); INSERT INTO keyless VALUES (1);"
            + " CREATE TABLE parts (id int PRIMARY KEY, item int, at date)");
    copy.execute(ITEMS.replace("bigint", "int"));
    RedisServer redis = RedisServer.shared();
    String file =
        file(
            """
            source: {debezium: {url: "%s", slot: %s}}
            documents: {joined: {root: items, with: {parts: {table: parts, join: {id: item}, many: true}}}}
            sinks:
              - postgres: {url: "%s", createTables: true}
              - redis: {url: "%s", target: "%2$s:{table}"}
            checkpoints: {postgres: "%3$s"}
            deadLetters: {file: new/dead.jsonl}
            """,
            shop.url(), shop.name(), copy.url(), redis.url());
    List<List<Row>> before = List.of(shop.query(OBJECTS), copy.query(OBJECTS));

    assertThat(cdcsink(0, "check", file))
        .contains(
            "No problem found",
            "Column n of public.items is integer",
            "public.keyless is not read");

    assertThat(List.of(shop.query(OBJECTS), copy.query(OBJECTS))).isEqualTo(before);
    assertThat(redis.keys(shop.name())).isEmpty();
    assertThat(folder.toFile().list()).containsExactly("p.yaml");
  }

  @Test
  void everyProblemIsReportedAtOnce() throws IOException {
    shop.execute(
        ITEMS
            + """
            ; INSERT INTO items VALUES (1, 'row-contents', 2); CREATE TABLE keyless (a int);
            CREATE TABLE people (id int PRIMARY KEY, email text); INSERT INTO people VALUES (1, 'row-contents');
            CREATE TABLE absent (id int PRIMARY KEY); CREATE TABLE loose (id int PRIMARY KEY); INSERT INTO loose VALUES (1)""");
    copy.execute(
        "CREATE TABLE items (id int PRIMARY KEY, label int, owner text NOT NULL); CREATE TABLE loose (id int)");
    String file =
        file(
            """
            source: {debezium: {url: "%s", slot: %s, tables: [items, keyless, people, absent, loose, gone]}}
            tables: {people: {drop: [emial]}, itmes: {drop: [n]}, warehouse: {select: [id]}}
            sinks:
              - postgres: {url: "%s"}
              - redis: {url: "redis://:hunter2@localhost:%d"}
              - elasticsearch: {url: "http://me:hunter2@localhost:%4$d"}
            deadLetters: {file: .}
            """,
            shop.url(), shop.name(), copy.url(), Server.freePort());

    assertThat(cdcsink(1, "check", file))
        .contains("public.keyless has no primary key", "no logged table public.gone")
        .contains("\"emial\"", "\"itmes\"", "\"warehouse\"")
        .contains(
            "lacks the columns [n]",
            "Column label of public.items is integer",
            "ALTER \"owner\" DROP NOT NULL")
        .contains("Table \"absent\", the target", "public.loose needs a primary key")
        .contains(
            "Problem in sink redis", "Problem in sink elasticsearch", "Cannot write dead letters")
        .doesNotContain("hunter2", "row-contents");
  }

  @Test
  void missingPermissionsComeWithTheirGrants() throws IOException {
    String user = shop.name() + "_user";
    shop.execute(ITEMS + "; CREATE ROLE " + user + " LOGIN PASSWORD 'hunter2'");
    copy.execute(ITEMS + "; CREATE TABLE other (id int PRIMARY KEY)");
    shop.execute("INSERT INTO items VALUES (1); GRANT SELECT ON items TO " + user);
    String file = embedded("");
    Files.writeString(
        Path.of(file),
        Files.readString(Path.of(file)).replaceAll("//[^@]*@", "//" + user + ":hunter2@"));

    assertThat(cdcsink(1, "check", file))
        .contains("ALTER ROLE " + user + " REPLICATION", "CREATE PUBLICATION")
        .contains("CREATE SCHEMA cdcsink AUTHORIZATION " + user, "INSERT on public.items")
        .doesNotContain("hunter2");
  }

  @Test
  void tablesThatCannotBeCreatedComeWithOneCureForEachSchema() throws IOException {
    String user = shop.name() + "_user";
    shop.execute(ITEMS + "; CREATE TABLE other (id int PRIMARY KEY)");
    copy.execute(
        "CREATE ROLE %1$s LOGIN PASSWORD 'hunter2'; CREATE SCHEMA cdcsink AUTHORIZATION %1$s; REVOKE CREATE ON SCHEMA public FROM PUBLIC"
            .formatted(user));
    String url = copy.url().replaceFirst("//[^@]*@", "//" + user + ":hunter2@");
    String file =
        file(
            """
            source: {debezium: {url: "%s", slot: %s}}
            sinks:
              - postgres: {url: "%s", createTables: true}
              - postgres: {url: "%3$s", createTables: true, target: "mirror.{table}"}
                name: mirror
            """,
            shop.url(), shop.name(), url);
    String grant = "GRANT USAGE, CREATE ON SCHEMA public TO " + user;
    String create = "CREATE SCHEMA mirror AUTHORIZATION " + user;

    assertThat(cdcsink(1, "check", file)).containsOnlyOnce(grant).containsOnlyOnce(create);
    copy.execute(grant + "; " + create);
    cdcsink(0, "check", file);
  }

  @Test
  void aCopysForeignKeysAreAdvisedAgainst() throws IOException {
    String tables = ITEMS + "; CREATE TABLE parts (id int PRIMARY KEY, item int REFERENCES items)";
    shop.execute(tables + "; INSERT INTO items VALUES (1); INSERT INTO parts VALUES (1, 1)");
    copy.execute(tables);
    String cure = "ALTER TABLE public.parts DROP CONSTRAINT parts_item_fkey";

    assertThat(cdcsink(0, "check", embedded(""))).containsOnlyOnce("foreign keys").contains(cure);
    copy.execute(cure);
    assertThat(cdcsink(0, "check", embedded(""))).doesNotContain("foreign keys");
  }

  @Test
  void aChangedPipelineLostRowsAndAGapAreFound() throws IOException {
    shop.execute(ITEMS + "; INSERT INTO items VALUES (1, 'a', 2)");
    copy.execute(ITEMS);
    cdcsink(0, "run", embedded("listen: 'off'"));
    assertThat(cdcsink(0, "check", embedded(""))).doesNotContain("Not checked");

    assertThat(cdcsink(1, "check", embedded("tables: {items: {drop: [label]}}")))
        .contains("checkpoints accept " + folder);
    copy.execute("TRUNCATE items");
    assertThat(cdcsink(1, "check", embedded(""))).contains("has lost rows");
    dropTheSlot();
    assertThat(cdcsink(1, "check", embedded(""))).contains("is gone", "cdcsink backfill " + folder);
  }

  @Test
  void aPolledTableIsTried() throws IOException {
    shop.execute("CREATE TABLE items (id int PRIMARY KEY, at timestamptz NOT NULL)");
    String yaml =
        "source: {poll: {url: '%s', table: items, byUpdatedAt: %s}}\nsinks: [{postgres: {url: '%s'}}]\ncheckpoints: {file: new/c.json}";

    cdcsink(0, "check", file(yaml, shop.url(), "at", copy.url()));
    assertThat(cdcsink(1, "check", file(yaml, shop.url(), "ta", copy.url())))
        .contains("has no column ta");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void theFilesMistakesComeTogetherAndAsJson() throws IOException {
    String file =
        file(
            """
            name: shop
            source: {kafka: {bootstrapServers: "localhost:1", topic: a, connectTimeout: 5}}
            filter: "1 +"
            sinks:
              - redis: {url: "${CHECK_TEST_UNSET}", as: xml}
              - postgres: {password: hunter2}
            """);
    Path connector =
        Files.writeString(
            folder.resolve("c.properties"),
            "connector.class=io.debezium.connector.mysql.MySqlConnector");

    Row report =
        Row.fromJson(cdcsink(1, "check", file, "--json", "--connector", connector.toString()));

    assertThat(report.get("problems")).as("%s", report.text("findings")).isEqualTo(8L);
    assertThat(report.text("findings"))
        .contains(
            "topics",
            "connectTimeout",
            "line 3",
            "CHECK_TEST_UNSET",
            "json, hash",
            "postgres needs",
            "skipped.operations")
        .doesNotContain("hunter2");
    cdcsink(2, "check", folder.resolve("none.yaml").toString());
  }

  @Test
  void aSinkWithNoCheckIsNeitherOpenedNorPassedOver() throws IOException {
    Files.writeString(folder.resolve("r.jsonl"), "");
    Sink own = Sink.of("own", batch -> Mono.error(new AssertionError()));

    List<Finding> findings =
        Check.of(PipelineFile.read(Path.of(file("source: {file: r.jsonl}"))).addSink(own).build())
            .run();

    assertThat(findings)
        .noneMatch(Finding::isProblem)
        .anyMatch(
            found ->
                found.subject().equals("sink own") && found.kind() == Finding.Kind.NOT_CHECKED);
  }

  @Test
  void kafkaShowsRetentionAndGapsAndGainsNoTopicOrGroup() throws Exception {
    KafkaServer kafka = KafkaServer.shared();
    String name = shop.name();
    kafka.createTopics(1, List.of(name));
    SourceRecord record =
        SourceRecord.of(
            name,
            "{\"id\":1}",
            "{\"op\":\"u\",\"table\":\"items\",\"after\":{\"id\":1},\"version\":1}");
    kafka.publish(List.of(record));
    copy.execute(ITEMS);
    String yaml =
        """
        name: %s
        listen: "off"
        source: {kafka: {bootstrapServers: "%s", topics: [%1$s], stopAt: end}}
        sinks: [%s]
        """;
    String sink = "{kafka: {bootstrapServers: '%s', target: %s}}";
    String letters = "deadLetters: {topic: %1$s-dead}";
    Admin admin = kafka.admin();

    String servers = kafka.bootstrapServers();
    assertThat(
            cdcsink(
                0,
                "check",
                file(yaml + letters, name, servers, sink.formatted(servers, name + "-out"))))
        .contains("Topic " + name + ": retention.ms is");
    assertThat(cdcsink(1, "check", file(yaml, name, servers, sink.formatted(servers, name))))
        .contains("fed its own records");
    assertThat(admin.listTopics().names().get())
        .filteredOn(topic -> topic.startsWith(name))
        .containsExactly(name);
    assertThat(admin.listGroups().all().get()).noneMatch(group -> group.groupId().equals(name));

    String file = file(yaml, name, servers, "{postgres: {url: '" + copy.url() + "'}}");
    cdcsink(0, "run", file);
    cdcsink(0, "check", file);
    kafka.publish(List.of(record, record));
    admin
        .deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(2)))
        .all()
        .get();
    assertThat(cdcsink(1, "check", file))
        .contains("has lost changes that the pipeline has not read");
  }

  @Test
  void anIndexThatCannotHoldTheRowsIsFoundAndNoneIsCreated() throws IOException {
    ElasticsearchServer search = ElasticsearchServer.shared();
    String name = shop.name();
    shop.execute(
        ITEMS
            + "; INSERT INTO items VALUES (1, 'a', 2); CREATE TABLE parts (LIKE items INCLUDING ALL); INSERT INTO parts VALUES (1)");
    search.call(
        "PUT",
        "/" + name + "-items",
        "{\"mappings\":{\"dynamic\":\"strict\",\"properties\":{\"id\":{\"type\":\"long\"},\"label\":{\"type\":\"long\"}}}}");
    String file =
        file(
            "source: {debezium: {url: '%s', slot: %s}}\nsinks: [{elasticsearch: {url: '%s', target: '%2$s-{table}'}}]",
            shop.url(), name, search.url());

    assertThat(cdcsink(1, "check", file))
        .contains("Field label of index", "has no field n", "2 problems");
    assertThat(search.call("GET", "/" + name + "-*", "").columns())
        .containsExactly(name + "-items");
  }
}
