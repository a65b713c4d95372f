package io.cdcsink.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.operations.DeadLetters;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the runbook's own commands on Kafka and PostgreSQL, and compares the copy with the source.
 */
class RunbookTest {
  private static final Pattern RECIPE =
      Pattern.compile("(?ms)^### ([^\\n]*)\\n(?:(?!^#).)*?^```\\n(.*?)^```");

  private final PostgresDatabase shop = newDatabase();
  private final PostgresDatabase copy = newDatabase();
  private final String topic = shop.name() + ".public.items";
  private final Map<String, String> words =
      new HashMap<>(Map.of("NAME", "postgres", "TABLE", "items", "TARGET", "items_v2"));
  @TempDir Path folder;

  private static PostgresDatabase newDatabase() {
    PostgresDatabase database = PostgresServer.shared().newDatabase();
    database.execute("CREATE TABLE items (id bigint PRIMARY KEY, n bigint)");
    return database;
  }

  private void createShop() throws IOException {
    shop.execute("INSERT INTO items SELECT g, g FROM generate_series(1, 5) g");
    KafkaServer.shared().createTopics(1, List.of(topic));
    snapshot(lsn());
    write("sourceDatabase: {url: \"%s\"}".formatted(shop.url()), "");
  }

  private long lsn() {
    return Long.parseLong(
        shop.query("SELECT (pg_current_wal_insert_lsn() - '0/0')::text AS lsn").get(0).text("lsn"));
  }

  /** As a connector that starts over. */
  private void snapshot(long lsn) {
    List<Row> rows = shop.query("SELECT * FROM items ORDER BY id");
    KafkaServer.shared()
        .publish(
            IntStream.range(0, rows.size())
                .mapToObj(
                    i ->
                        SourceRecord.of(
                            topic,
                            "{\"id\":%s}".formatted(rows.get(i).get("id")),
                            """
        {"after":%s,"op":"r","source":{"connector":"postgresql","name":"shop","db":"%s","schema":"public",\
        "table":"items","lsn":%d,"ts_ms":%d,"snapshot":"%s"}}"""
                                .formatted(
                                    Json.of(rows.get(i).toMap()).text(),
                                    shop.name(),
                                    lsn,
                                    System.currentTimeMillis(),
                                    i == rows.size() - 1 ? "last" : "true")))
                .toList());
  }

  private void write(String settings, String moreSinks) throws IOException {
    words.put(
        "p.yaml",
        Files.writeString(
                folder.resolve("p.yaml"),
                """
        source: {kafka: {bootstrapServers: "%s", groupId: %s, topics: [%s], stopAt: end}}
        sinks: [{postgres: {url: "%s"}}%s]
        %s
        """
                    .formatted(
                        KafkaServer.shared().bootstrapServers(),
                        shop.name(),
                        topic,
                        copy.url(),
                        moreSinks,
                        settings))
            .toString());
  }

  private String run(int status, String line) {
    var out = new StringWriter();
    var writer = new PrintWriter(out);
    String[] args =
        Stream.of(line.split(" "))
            .skip(1)
            .map(word -> words.getOrDefault(word, word))
            .toArray(String[]::new);
    assertThat(Main.commandLine().setOut(writer).setErr(writer).execute(args))
        .as("%s: %s", line, out)
        .isEqualTo(status);
    return out.toString();
  }

  private void runPipeline() {
    run(0, "cdcsink run p.yaml");
  }

  /** The block of commands under each heading that has one. */
  private static Map<String, String> recipes() throws IOException {
    return RECIPE
        .matcher(Files.readString(Path.of("../docs/runbook.md")))
        .results()
        .collect(toMap(found -> found.group(1), found -> found.group(2)));
  }

  private static List<String> recipe(String title) throws IOException {
    assertThat(recipes()).containsKey(title);
    return recipes().get(title).lines().toList();
  }

  private void follow(String title) throws IOException {
    recipe(title).forEach(line -> run(0, line));
  }

  private void assertEqualsSource(PostgresDatabase database) {
    assertThat(database.rows("items", List.of("id")))
        .isNotEmpty()
        .isEqualTo(shop.rows("items", List.of("id")));
  }

  @Test
  void everyRecipeHasATestHere() throws IOException {
    String tests = Files.readString(Path.of("src/test/java/io/cdcsink/cli/RunbookTest.java"));
    assertThat(recipes().keySet())
        .isNotEmpty()
        .allSatisfy(title -> assertThat(tests).contains("(\"" + title + "\")"));
  }

  @Test
  void mendsAndRebuildsACopy() throws IOException {
    createShop();
    runPipeline();
    String damage =
        "UPDATE items SET n = 0; DELETE FROM items WHERE id = 1; INSERT INTO items VALUES (99, 0)";
    copy.execute(damage);
    follow("Mend a copy");
    assertEqualsSource(copy);

    copy.execute(damage);
    follow("Rebuild a copy");
    runPipeline();
    assertEqualsSource(copy);
  }

  @Test
  void addsASinkInBothWays() throws IOException {
    createShop();
    runPipeline();
    PostgresDatabase second = newDatabase();
    PostgresDatabase third = newDatabase();
    String sink = ", {name: %s, postgres: {url: \"%s\"}}";
    write("", sink.formatted("second", second.url()));
    follow("Add a sink from the log");
    runPipeline();
    assertEqualsSource(second);

    write(
        "sourceDatabase: {url: \"%s\"}".formatted(shop.url()),
        sink.formatted("second", second.url()) + sink.formatted("third", third.url()));
    words.put("NAME", "third");
    follow("Add a sink");
    runPipeline();
    assertEqualsSource(third);
  }

  @Test
  void sweepsAfterANewSnapshotAndAfterARestore() throws IOException {
    createShop();
    shop.execute("DELETE FROM items WHERE id = 2");
    snapshot(lsn());
    runPipeline();
    follow("Remove rows after a new snapshot");
    assertEqualsSource(copy);

    Instant restored = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    shop.execute("DELETE FROM items WHERE id = 3; UPDATE items SET n = -n");
    snapshot(1);
    words.put("T", restored.toString());
    write("epochs: [\"%s\"]".formatted(restored), "");
    follow("Recover after the source is restored");
    runPipeline();
    assertEqualsSource(copy);
    run(0, "cdcsink verify p.yaml");
  }

  @Test
  void redrivesOneDeadLetterAndDiscardsAnother() throws IOException {
    createShop();
    Path letters = folder.resolve("dead.jsonl");
    write("deadLetters: {file: \"%s\"}".formatted(letters), "");
    copy.execute(
        "ALTER TABLE items ADD CONSTRAINT four CHECK (n <> 4), ADD CONSTRAINT five CHECK (n <> 5)");
    runPipeline();
    copy.execute("ALTER TABLE items DROP CONSTRAINT four");

    for (String line : recipe("CdcsinkDeadLettersRising")) {
      words.put("ID", DeadLetters.id(DeadLetter.fromJson(Files.readAllLines(letters).get(0))));
      // The redrive leaves the letter that is still refused.
      run(line.contains("redrive") ? 1 : 0, line);
    }

    shop.execute("DELETE FROM items WHERE id = 5");
    assertEqualsSource(copy);
    assertThat(run(0, "cdcsink dead-letters list p.yaml")).doesNotContain("five");
  }
}
