package io.cdcsink.pipeline;

import static io.cdcsink.shape.Mappings.drop;
import static io.cdcsink.shape.Mappings.forTable;
import static io.cdcsink.shape.Mappings.rename;
import static io.cdcsink.shape.Mappings.select;
import static io.cdcsink.testkit.TestChange.UNCHANGED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.shape.Filters;
import io.cdcsink.shape.Mappings;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.KafkaServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** A wrong table or column name stops the pipeline before clear text is written; no other does. */
class NamesTest {
  private static final String CLEAR = "ada@example.com";

  @TempDir private Path folder;
  private final MemorySink sink = MemorySink.create();

  private static UnaryOperator<Change> redact(String... columns) {
    return Mappings.redact("sixteen characters", columns);
  }

  private static UnaryOperator<Change> users(UnaryOperator<Change> mapping) {
    return forTable("users", mapping);
  }

  /** A relational connector's row, with the secret in its first column. */
  private static TestChange whole(String table, long id, String... columns) {
    TestChange change = TestChange.update(table, id).at(id);
    for (String column : columns) {
      change = change.with(column, column.equals(columns[0]) ? CLEAR : "other");
    }
    return change;
  }

  private static List<SourceRecord> records(TestChange... changes) {
    return Stream.of(changes).map(TestChange::toRecord).toList();
  }

  /** Rows with no schema, which may each have other columns. */
  private static List<SourceRecord> sparse(String... rows) {
    String value = "{'op':'u','table':'users','version':%d,'after':{'id':%1$d,%s}}";
    return IntStream.range(0, rows.length)
        .mapToObj(i -> value.formatted(i, rows[i].formatted("'" + CLEAR + "'")))
        .map(json -> SourceRecord.of("users", null, json.replace('\'', '"')))
        .toList();
  }

  private CdcPipeline.Builder pipeline(Source source) {
    return CdcPipeline.from(source).key("users?", "id").deadLetters(new MemoryDeadLetters());
  }

  private List<String> written() {
    return sink.batches().stream()
        .flatMap(batch -> batch.changes().stream())
        .map(change -> new String(change.row().toJson(), UTF_8))
        .toList();
  }

  static Stream<Arguments> slips() {
    List<SourceRecord> user = records(whole("users", 1, "email", "phone"));
    List<SourceRecord> renamed = records(whole("users", 1, "email"), whole("users", 2, "contact"));
    List<SourceRecord> schemaless = sparse("'email':%s");
    return Stream.of(
        arguments(users(redact("emial")), user, "email"),
        arguments(users(redact("mail_address_of_user")), user, "email"),
        arguments(users(drop("EMAIL")), schemaless, "email"),
        arguments(users(redact("email, phone")), schemaless, "email"),
        arguments(users(drop("email phone")), schemaless, "email"),
        arguments(users(redact("users.email")), schemaless, "email"),
        arguments(users(redact("email")), sparse("'email_address':%s"), "email_address"),
        arguments(users(redact("email")), sparse("'email':%s", "'Email':%s"), "Email"),
        arguments(users(drop("email")), sparse("'email':%s", "'work_email':%s"), "work_email"),
        arguments(redact("emal"), user, "email"),
        arguments(users(redact("email")), renamed, "contact"),
        arguments(drop("email"), renamed, "contact"),
        arguments(
            users(redact("emial")),
            records(TestChange.delete("users", 1).with("email", CLEAR)),
            "email"),
        arguments(forTable("user", redact("email")), user, "public.users"),
        arguments(forTable("Users", drop("email")), schemaless, "users"),
        arguments(forTable("sales.users", redact("email")), user, "public.users"),
        arguments(forTable("users; orders", redact("email")), user, "public.users"),
        arguments(forTable("usres", select("id")), user, "public.users"),
        arguments(users(select("id", "emial")), user, "email"),
        arguments(users(rename(Map.of("e_mail", "mail"))), user, "email"));
  }

  @ParameterizedTest
  @MethodSource("slips")
  void aSlipStopsWithTheNearestName(
      UnaryOperator<Change> mapping, List<SourceRecord> stream, String nearest) {
    assertThatThrownBy(() -> pipeline(MemorySource.of(stream)).map(mapping).to(sink).run().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("\"" + nearest + "\"")
        .hasMessageNotContaining(CLEAR);
    assertThat(written()).noneMatch(row -> row.contains(CLEAR));
  }

  @Test
  void theNamesOfFiltersKeysAndTypesAreCheckedToo() {
    Source source = MemorySource.of(whole("users", 1, "email"));

    assertThat(
            List.of(
                pipeline(source).to(Branch.to(sink).tables("user")),
                pipeline(source).filter(Filters.tables("Users").negate()).to(sink),
                pipeline(source).filter(Filters.changed("emial")).to(sink),
                pipeline(source).keepRows("usres", row -> false).to(sink),
                pipeline(source).key("users", "ID").to(sink),
                pipeline(source).types("users", Map.of("emial", "text")).to(sink),
                pipeline(source)
                    .map(forTable("user", redact("email")))
                    .to(Branch.to(sink).tables("users")),
                pipeline(source)
                    .map(rename(Map.of("email", "contact")))
                    .to(Branch.to(sink).map(users(redact("email"))))))
        .allSatisfy(
            pipeline ->
                assertThatThrownBy(() -> pipeline.run().block())
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining("names"));
    assertThat(written()).isEmpty();
  }

  static Stream<Arguments> healthy() {
    TestChange user = whole("users", 5, "email");
    return Stream.of(
        arguments(
            users(redact("email")), records(user, TestChange.insert("user", 1).with("email", 1))),
        arguments(users(redact("email")), records(TestChange.insert("user", 1), user)),
        arguments(users(redact("email")), records(whole("users", 1, "email", "email2", "emails"))),
        arguments(users(redact("email")), sparse("'email2':1")),
        arguments(users(redact("email")), sparse("'name':1")),
        arguments(users(redact("email")), sparse("'emails':1", "'email':%s", "'mail':1")),
        arguments(redact("email"), records(TestChange.insert("orders", 1).with("total", 1), user)),
        arguments(users(redact("email")), records(TestChange.delete("users", 1))),
        arguments(users(redact("email")), records(user, user.at(6).with("email", UNCHANGED))),
        arguments(users(redact("email")), records(TestChange.insert("users", 1), user)),
        arguments(
            users(drop("email")),
            records(
                user,
                TestChange.insert("users", 6).at(6),
                TestChange.insert("users", 7).at(7).with("added", 1))),
        arguments(users(redact("email", "contact")), records(user, whole("users", 6, "contact"))),
        arguments(users(redact("email?", "phone?")), records(user)),
        arguments(
            forTable("user?", redact("a")), records(TestChange.insert("users", 1).with("a", 1))),
        arguments(forTable("t1", redact("a")), records(TestChange.insert("t2", 1).with("a", 1))));
  }

  @ParameterizedTest
  @MethodSource("healthy")
  void aHealthyPipelineRunsOn(UnaryOperator<Change> mapping, List<SourceRecord> stream) {
    pipeline(MemorySource.of(stream)).map(mapping).to(sink).run().block();

    assertThat(written()).isNotEmpty().noneMatch(row -> row.contains(CLEAR));
  }

  @Test
  void aTableThatComesMuchLaterInTheLogIsNoSlip() throws IOException {
    Path log = folder.resolve("log.jsonl");
    append(log, IntStream.range(0, 5_000).mapToObj(i -> TestChange.insert("user", i)));
    append(log, Stream.of(TestChange.insert("users", 1)));

    pipeline(FileSource.of(log)).to(Branch.to(sink).tables("users")).run().block();

    assertThat(sink.rows("users")).hasSize(1);
  }

  @Test
  void aTableWhoseTopicIsStillEmptyIsNoSlip() {
    KafkaServer kafka = KafkaServer.shared();
    String schema = "s" + System.nanoTime();
    String prefix = "test." + schema;
    kafka.createTopics(2, List.of(prefix + ".user", prefix + ".users"));
    kafka.publish(records(TestChange.insert("user", 1).schema(schema)));
    Source source =
        KafkaSource.builder()
            .bootstrapServers(kafka.bootstrapServers())
            .topics(prefix + ".user", prefix + ".users")
            .groupId(schema)
            .stopAtEnd()
            .build();

    assertThat(pipeline(source).to(Branch.to(sink).tables("users")).run().block().records())
        .isOne();
  }

  private static void append(Path log, Stream<TestChange> changes) throws IOException {
    Files.write(
        log, changes.map(c -> new String(c.toRecord().value(), UTF_8)).toList(), CREATE, APPEND);
  }

  @Test
  void aRestartPassesADroppedColumnButNotOneThatWasRenamedMeanwhile() {
    var source = MemorySource.of(whole("users", 1, "email", "ssn"), whole("users", 2, "email"));
    runAnew(source);
    runAnew(source.add(whole("users", 3, "email")));
    source.add(whole("users", 4, "contact"));

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> runAnew(source)).hasMessageContaining("contact");
    }
    assertThat(sink.rows("users")).containsOnlyKeys("1", "2", "3");
  }

  private void runAnew(Source source) {
    pipeline(source).map(users(drop("ssn", "email"))).to(sink).run().block();
  }

  @Test
  void aLookUpsAnswerIsRedactedOnce() {
    pipeline(MemorySource.of(whole("users", 1, "email")))
        .map(users(redact("email", "manager?")))
        .enrich(1, change -> Mono.just(change.row().with("manager", CLEAR)))
        .to(sink)
        .run()
        .block();

    Row row = sink.rows("users").get("1");
    assertThat(row.text("manager")).isEqualTo(row.text("email")).isNotEqualTo(CLEAR);
  }

  @Test
  void aHiddenValueLeavesTheMetadataAndTheHeadersAndMayNotBeTheKey() {
    String envelope =
        "{'source':{'name':'shop','query':'SET %s'},'updateDescription':'%1$s','old':{'email':'%1$s'}}";
    Change change =
        whole("users", 1, "email").with("name", "Ada").toChange().toBuilder()
            .metadata(() -> Row.fromJson(envelope.formatted(CLEAR).replace('\'', '"')))
            .headers(List.of(Header.of("__email", CLEAR), Header.of("trace", "7")))
            .build();

    for (UnaryOperator<Change> hiding : List.of(redact("email", "name"), drop("email"))) {
      Change hidden = hiding.apply(change);
      assertThat(hidden.metadata())
          .isEqualTo(Row.fromJson("{\"source\":{\"name\":\"shop\"},\"old\":{}}"));
      assertThat(hidden.headers()).extracting(Header::name).containsExactly("trace");
    }
    assertThatThrownBy(
            () -> redact("email").apply(change.toBuilder().key(Key.ofText(CLEAR)).build()))
        .hasMessageContaining("in the key");
  }
}
