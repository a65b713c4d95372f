package io.cdcsink.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.operations.Verify;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code init} prints, run against real servers. */
class InitTest {
  private static final Duration LONG = Duration.ofMinutes(2);
  private static final String SHOP =
      """
      CREATE TABLE customers (id int PRIMARY KEY, name text, email text, email_verified bool, born_on date, dob date);
      CREATE TABLE products (id int PRIMARY KEY, name text, cents int, euros int GENERATED ALWAYS AS (cents / 100) STORED);
      CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, total numeric(12,2));
      CREATE TABLE lines (order_id int REFERENCES orders, n int, product_id int REFERENCES products, PRIMARY KEY (order_id, n));
      CREATE TABLE audit (what text);
      CREATE TABLE "Odd: #1, ${HOME} ""x"".y" (id int PRIMARY KEY, "Phone Number" text);
      CREATE TABLE "null" (id int PRIMARY KEY);
      INSERT INTO customers VALUES (1, 'Ada', 'ada@example.com', true, NULL, '1990-01-02');
      INSERT INTO products VALUES (5, 'Tea', 250); INSERT INTO orders VALUES (7, 1, 2.50);
      INSERT INTO lines VALUES (7, 1, 5); INSERT INTO audit VALUES ('x');
      INSERT INTO "Odd: #1, ${HOME} ""x"".y" VALUES (1, '555'); INSERT INTO "null" VALUES (1)
      """;

  private final PostgresDatabase shop = PostgresServer.shared().newDatabase();
  private final PostgresDatabase copy = PostgresServer.shared().newDatabase();
  private final StringWriter err = new StringWriter();

  @TempDir Path folder;

  @AfterEach
  void dropTheSlot() {
    await()
        .atMost(LONG)
        .ignoreExceptions()
        .untilAsserted(
            () ->
                shop.execute(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
  }

  private String init(int status, String... args) {
    return cdcsink(status, Stream.concat(Stream.of("init"), Stream.of(args)));
  }

  private String cdcsink(int status, Stream<String> args) {
    var out = new StringWriter();
    assertThat(
            Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(args.toArray(String[]::new)))
        .as("%s", err)
        .isEqualTo(status);
    return out.toString();
  }

  private String password() {
    return shop.url().replaceFirst(".*?//[^:/@]*(?::([^@]*))?@.*", "$1");
  }

  private CdcPipeline load(String yaml) throws IOException {
    Map<String, String> environment =
        new HashMap<>(Map.of("REDACT_SECRET", "long-enough-for-a-secret"));
    List.of("SOURCE", "POSTGRES", "POSTGRES_2", "REDIS", "OPENSEARCH")
        .forEach(server -> environment.put(server + "_PASSWORD", password()));
    return PipelineFile.load(Files.writeString(folder.resolve("p.yaml"), yaml), environment);
  }

  private void runToTheEnd(String yaml) throws IOException {
    load(yaml.replace("    slot: ", "    stopAt: end\n    slot: ")).run().block(LONG);
  }

  @Test
  void theFileRunsToAVerifiedCopy() throws IOException {
    shop.execute(SHOP);

    String yaml = init(0, "--from", shop.url(), "--to", copy.url());
    runToTheEnd(yaml);

    assertThat(yaml)
        .startsWith("# yaml-language-server: $schema=")
        .contains("public.audit is left out: it has no primary key", "pg_dump --schema-only")
        .contains("customers: {redact: [name, email], drop: [dob]}");
    assertThat(Verify.of(load(yaml)).againstSource().run().isClean()).isTrue();
    assertThat(copy.query("SELECT FROM pg_tables WHERE schemaname = 'public'")).hasSize(6);
    assertThat(copy.query("SELECT total::text FROM orders").get(0).text("total")).isEqualTo("2.50");
    assertThat(init(0, "--from", shop.url(), "--to", copy.url()))
        .doesNotContain("pg_dump")
        .contains("slot: " + shop.name() + "_postgres_2");
  }

  @Test
  void theSuggestionsWorkOnceUncommented() throws IOException {
    shop.execute(
        SHOP
            + "; CREATE SCHEMA old; CREATE TABLE old.orders (id int PRIMARY KEY); INSERT INTO old.orders VALUES (7)");
    String[] halves = init(0, "--from", shop.url(), "--to", copy.url()).split("\n\n", 2);
    assertThat(load(halves[0])).isNotNull();

    runToTheEnd(halves[0] + "\n" + halves[1].replaceAll("(?m)^# ?", ""));

    Row order = copy.query("SELECT customer::text, lines::text FROM orders_joined").get(0);
    assertThat(order.text("customer")).contains("email").doesNotContain("ada@", "Ada", "dob");
    assertThat(order.text("lines")).contains("Tea");
    assertThat(copy.query("SELECT FROM old_orders")).hasSize(1);
  }

  @Test
  void theDocumentSaysHowToAddItAfterTheFirstRun() throws IOException {
    shop.execute(SHOP);
    String yaml = init(0, "--from", shop.url(), "--to", copy.url());
    runToTheEnd(yaml);
    String joined = yaml + yaml.substring(yaml.indexOf("# documents:")).replaceAll("(?m)^# ", "");
    Path file =
        Files.writeString(
            folder.resolve("joined.yaml"), joined.replaceAll("\\$\\{\\w+_PASSWORD}", password()));
    String command =
        yaml.replaceFirst("(?s).*then run: cdcsink ([^\n]*FILE --sink [^\n]*).*", "$1");

    cdcsink(0, Stream.of(command.split(" ")).map(word -> word.replace("FILE", file.toString())));
    runToTheEnd(joined);

    assertThat(copy.query("SELECT lines::text FROM orders_joined").get(0).text("lines"))
        .contains("Tea");
  }

  @Test
  void aMisspeltTableIsGuessed() {
    shop.execute(
        "CREATE TABLE customers (id int PRIMARY KEY); CREATE TABLE \"GiftCard\" (id int PRIMARY KEY)");

    for (String typed : List.of("custmers", "public.giftcard", "warehouse")) {
      init(2, "--from", shop.url(), "--to", copy.url(), "--table", typed);
    }

    assertThat(err.toString())
        .contains("custmers. Did you mean customers?", "Did you mean public.GiftCard?")
        .contains("warehouse. Check its schema");
  }

  @Test
  void everyKindOfUrlGivesASinkAndNoPassword() throws IOException {
    shop.execute("CREATE TABLE a (id int PRIMARY KEY)");
    String down = "localhost:" + Server.freePort();

    String yaml =
        init(
            0,
            "--from=" + shop.url(),
            "--to=redis://hunter2@" + down + "/1",
            "--to=opensearch+https://me:hun@ter2@" + down,
            "--to=http://" + down,
            "--to=kafka://" + down,
            "--to=postgres://me:hunter%32@" + down + "/a",
            "--to=jdbc:postgresql://" + down + "/b?user=me&password=hunter2");

    assertThat(yaml + err)
        .doesNotContain("hunter", "ter2")
        .contains(
            "- elasticsearch:",
            "${POSTGRES_2_PASSWORD}",
            "${REDIS_PASSWORD}",
            "${OPENSEARCH_PASSWORD}");
    assertThat(load(yaml)).isNotNull();
  }

  @Test
  void manyTablesGiveAShortFile() {
    shop.execute(
        "DO $$ BEGIN FOR i IN 1..200 LOOP EXECUTE format('CREATE TABLE t%s (id int PRIMARY KEY, email varchar(9))', i); END LOOP; END $$");

    String yaml = init(0, "--from", shop.url(), "--to", "redis://localhost");

    assertThat(yaml).contains("All 200 tables", "and 170 more");
    assertThat(yaml.lines().count()).isLessThan(60);
  }

  @Test
  void whatCannotWorkIsRefused() {
    init(1, "--from", shop.url(), "--to", copy.url());
    shop.execute("CREATE TABLE a (id int PRIMARY KEY)");
    init(2, "--from", shop.url(), "--to", shop.url());
    init(2, "--from", shop.url(), "--to", copy.url(), "--table", "b");
    init(2, "--from", "postgresql://me:hun/ter2@localhost/a", "--to", copy.url());

    assertThat(err.toString())
        .contains(
            "no table that can be copied", "their own copies", "no table b", "percent-encoded")
        .doesNotContain("ter2");
  }
}
