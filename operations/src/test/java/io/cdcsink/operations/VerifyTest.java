package io.cdcsink.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.operations.Verification.CopyReport;
import io.cdcsink.operations.Verification.Difference;
import io.cdcsink.operations.Verification.Kind;
import io.cdcsink.postgres.NewColumns;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class VerifyTest {
  private static final String EVERY_DESTINATION = "io.cdcsink.operations.Destination#all";

  @TempDir private Path folder;

  private RecordFile log() {
    return new RecordFile(folder.resolve("log.jsonl"));
  }

  private CdcPipeline pipeline(Sink sink) {
    return log()
        .pipeline()
        .checkpoints(FileCheckpoints.of(folder.resolve("checkpoints.json")))
        .to(sink);
  }

  private static CopyReport report(Verify verify) {
    return verify.run().copies().get("copy");
  }

  @Test
  void aChangeWithATruncatesOwnVersionGoesByArrival() {
    var copy = new Destination.RedisJson();
    log().add(copy.order(1, 5), TestChange.truncate(copy.table).at(5), copy.order(2, 5));
    CdcPipeline pipeline = pipeline(copy.sink());
    pipeline.run().block();

    assertThat(report(Verify.of(pipeline)))
        .isEqualTo(new Verification.CopyReport(1, 0, 0, 0, 0, 0, 0, 0, List.of()));
  }

  @ParameterizedTest
  @MethodSource(EVERY_DESTINATION)
  void repairsARowThatReturnedToKeepRowsWithoutItsLargeColumn(Destination copy) {
    TestChange kept = copy.order(1, 4).with("status", TestChange.UNCHANGED);
    log().add(copy.order(1, 1), copy.order(1, 2).with("total", 0), kept);
    var letters = new MemoryDeadLetters();
    CdcPipeline pipeline =
        log()
            .pipeline()
            .deadLetters(letters)
            .to(Branch.to(copy.sink()).keepRows(copy.table, row -> !row.text("total").equals("0")));
    pipeline.run().block();
    assertThat(letters.letters()).hasSize(1);

    assertThat(report(Verify.of(pipeline).repair()))
        .extracting(CopyReport::missing, CopyReport::repaired)
        .containsExactly(1L, 1L);

    var whole = new RecordFile(folder.resolve("whole.jsonl")).add(kept.with("status", "v2"));
    assertThat(report(Verify.of(whole.pipeline().to(copy.sink()))))
        .isEqualTo(new Verification.CopyReport(1, 0, 0, 0, 0, 0, 0, 0, List.of()));
  }

  @ParameterizedTest
  @MethodSource(EVERY_DESTINATION)
  void findsAndRepairsAChangedAMissingAndAnExtraRow(Destination copy) {
    log()
        .add(
            copy.order(1, 5),
            copy.order(2, 6),
            copy.order(3, 7),
            copy.order(1, 2),
            copy.order(4, 8),
            TestChange.delete(copy.table, 4).at(9));
    CdcPipeline pipeline = pipeline(copy.sink());
    pipeline.run().block();
    assertThat(report(Verify.of(pipeline)))
        .isEqualTo(new Verification.CopyReport(3, 0, 0, 0, 0, 0, 0, 0, List.of()));

    copy.put("1", "edited");
    copy.delete("2");
    copy.put("4", "back");
    copy.put("99", "foreign");

    Verification found = Verify.of(pipeline).run();
    assertThat(found.isClean()).isFalse();
    List<Difference> examples = found.copies().get("copy").examples();
    assertThat(examples.subList(0, 3))
        .extracting(Difference::kind, Difference::key, Difference::columns)
        .containsExactly(
            tuple(Kind.MISSING, "2", List.of()),
            tuple(Kind.DIFFERENT, "1", List.of("status")),
            tuple(Kind.EXTRA, "4", List.of()));
    assertThat(examples.subList(3, examples.size()))
        .singleElement()
        .extracting(Difference::key)
        .asString()
        .contains("99");

    assertThat(report(Verify.of(pipeline).repair()).left())
        .as("extra rows stay unless asked")
        .isEqualTo(2);
    assertThat(report(Verify.of(pipeline).removeExtra()))
        .extracting(CopyReport::extra, CopyReport::repaired)
        .containsExactly(2L, 2L);
    assertThat(report(Verify.of(pipeline)))
        .isEqualTo(new Verification.CopyReport(3, 0, 0, 0, 0, 0, 0, 0, List.of()));
  }

  @ParameterizedTest
  @MethodSource(EVERY_DESTINATION)
  void raisesNoAlarmForWhatWasWrittenPastTheCheckpoint(Destination copy) {
    log()
        .add(
            copy.order(1, 1),
            copy.order(2, 2),
            copy.order(3, 3),
            TestChange.delete(copy.table, 3).at(4),
            copy.order(5, 5));
    CdcPipeline pipeline = pipeline(copy.sink());
    pipeline.run().block();
    log()
        .add(
            copy.order(1, 6),
            TestChange.delete(copy.table, 2).at(7),
            copy.order(3, 8),
            copy.order(4, 9),
            copy.order(5, 1));
    log().pipeline().to(copy.sink()).run().block();
    log().add(copy.order(6, 10));
    copy.put("5", "edited");

    CopyReport report = report(Verify.of(pipeline));

    assertThat(report.inFlight()).isEqualTo(4);
    assertThat(report.examples())
        .as("a stale copy explains nothing")
        .extracting(Difference::key)
        .containsExactly("5");
  }

  @ParameterizedTest
  @MethodSource(EVERY_DESTINATION)
  void showsAndClearsGuards(Destination copy) {
    log()
        .add(
            TestChange.truncate(copy.table).at(3),
            copy.order(1, 141),
            TestChange.delete(copy.table, 2).at(150));
    CdcPipeline pipeline = pipeline(copy.sink());
    pipeline.run().block();
    Guards guards = Guards.of(pipeline);

    Guards.KeyState live = guards.show(copy.table, "1").get("copy");
    assertThat(live.hasRow()).isTrue();
    assertThat(live.guard().version()).isEqualTo(copy.order(1, 141).toChange().version());
    assertThat(live.floor().version())
        .isEqualTo(TestChange.truncate(copy.table).at(3).toChange().version());
    assertThat(guards.show("public." + copy.table, "2").get("copy").guard().deleted()).isTrue();

    guards.clear(copy.table);

    assertThat(guards.show(copy.table, "1").get("copy"))
        .isEqualTo(new Guards.KeyState(true, null, null));
    assertThat(guards.show(copy.table, "2").get("copy"))
        .isEqualTo(new Guards.KeyState(false, null, null));
    assertThat(Verify.of(pipeline).run().isClean()).isTrue();
    log().add(copy.order(1, 1), copy.order(2, 2));
    assertThat(pipeline.run().block().sink("copy").applied()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-shop", "pg-toast", "pg-types-nulls-kept"})
  void passesTrueCopiesOfRealCapturesAndRefillsEmptiedOnes(String name) {
    Capture capture = Capture.named(name);
    PostgresDatabase db = PostgresServer.shared().newDatabase();
    db.execute(capture.schemaSql());
    String prefix = UUID.randomUUID().toString();
    RedisServer redis = RedisServer.shared();
    CdcPipeline pipeline =
        CdcPipeline.from(FileSource.of(capture.file()))
            .filter(
                change ->
                    capture.keys().containsKey(change.table().name())
                        && !change.table().name().equals("dbz_signal"))
            // A key change that left its large columns behind, and so can only be a dead letter.
            .filter(
                change ->
                    !(change.table().name().equals("articles") && change.key().id().equals("30")))
            .to(
                PostgresSink.builder(db.url())
                    .sameTypesAsSource()
                    .newColumns(NewColumns.IGNORE)
                    .build(),
                RedisSink.builder(redis.url()).target(prefix + "[j]:{table}:{id}").build(),
                RedisSink.builder(redis.url())
                    .name("hashes")
                    .asHash()
                    .target(prefix + "h:{table}:{id}")
                    .build());
    pipeline.run().block();

    Verification found = Verify.of(pipeline).run();

    assertThat(found.copies().values()).flatMap(CopyReport::examples).isEmpty();
    assertThat(found.copies().values()).isNotEmpty().allMatch(copy -> copy.expected() >= 10);

    Supplier<List<List<Row>>> tables =
        () ->
            capture.keys().keySet().stream()
                .map(table -> db.query("SELECT t::text FROM \"" + table + "\" t ORDER BY 1"))
                .toList();
    List<List<Row>> before = tables.get();
    capture.keys().keySet().forEach(table -> db.execute("TRUNCATE \"" + table + "\" CASCADE"));
    CopyReport refilled =
        Verify.of(pipeline).sink("postgres").repair().run().copies().get("postgres");
    assertThat(refilled.missing()).isEqualTo(refilled.expected());
    assertThat(refilled.left()).isZero();
    assertThat(tables.get()).isEqualTo(before);
  }

  @ParameterizedTest
  @MethodSource(EVERY_DESTINATION)
  void aScyllaInsertCreatesARowOrAmendsIt(Destination copy) {
    String row =
        "{'cdc$time':'5fe9400a-f5bc-11ea-8000-000000000001','cdc$batch_seq_no':%d,'cdc$operation':2,'id':%d,%s}";
    Function<String, SourceRecord> record =
        json ->
            SourceRecord.of("ks." + copy.table + "_scylla_cdc_log", null, json.replace('\'', '"'));
    log()
        .add(
            Stream.of(
                    row.formatted(0, 1, "'status':'kept','total':1"),
                    row.formatted(1, 1, "'total':2"),
                    row.formatted(2, 2, "'total':3"))
                .map(record)
                .toList());
    CdcPipeline pipeline = log().pipeline().key(copy.table, "id").to(copy.sink());

    assertThat(pipeline.run().block().sink("copy").applied()).isEqualTo(3);

    assertThat(Verify.of(pipeline).run().isClean()).isTrue();
    copy.put("1", "edited");
    copy.delete("2");
    CopyReport report = report(Verify.of(pipeline).repair());
    assertThat(report.examples()).anyMatch(example -> example.columns().contains("status"));
    assertThat(report.repaired()).isEqualTo(2);
  }

  @ParameterizedTest
  @MethodSource(EVERY_DESTINATION)
  void sparesTheRowsOfChangesThatCannotBeMappedNow(Destination copy) {
    log().add(copy.order(1, 1), copy.order(1, 2), copy.order(2, 2), copy.order(3, 3));
    pipeline(copy.sink()).run().block();
    copy.put("99", "foreign");
    UnaryOperator<Change> broken =
        change -> change.row().text("status").equals("v2") ? null : change;

    assertThat(
            List.of(
                log().pipeline().map(broken).to(copy.sink()),
                log().pipeline().to(Branch.to(copy.sink()).map(broken))))
        .extracting(pipeline -> report(Verify.of(pipeline).repair().removeExtra()))
        .extracting(CopyReport::different, CopyReport::extra, CopyReport::unjudged)
        .containsExactly(tuple(0L, 1L, 1L), tuple(0L, 0L, 1L));
    assertThat(report(Verify.of(pipeline(copy.sink()))))
        .isEqualTo(new Verification.CopyReport(3, 0, 0, 0, 0, 0, 0, 0, List.of()));
  }

  @ParameterizedTest
  @MethodSource(EVERY_DESTINATION)
  void sparesAnotherSourceTablesRowsUntilItsGuardsAreCleared(Destination copy) {
    CdcPipeline other =
        new RecordFile(folder.resolve("other.jsonl"))
            .add(copy.order(2, 1).schema("other"))
            .pipeline()
            .to(copy.sink());
    other.run().block();
    copy.shareTarget();
    log().add(copy.order(1, 1));
    CdcPipeline pipeline = pipeline(copy.sink());
    pipeline.run().block();

    assertThat(report(Verify.of(pipeline).removeExtra()))
        .isEqualTo(new Verification.CopyReport(1, 0, 0, 0, 0, 0, 1, 0, List.of()));

    Guards.of(other).clear(copy.table);
    assertThat(report(Verify.of(pipeline).removeExtra()).repaired()).isOne();
  }

  @Test
  void theOlderRowOfAKeyWithADeadLetterIsNotExtra() {
    var copy = new Destination.Postgres();
    Supplier<CdcPipeline> pipeline =
        () -> log().pipeline().deadLetters(new MemoryDeadLetters()).to(copy.sink());
    log().add(copy.order(1, 1), copy.order(2, 1), copy.order(3, 1));
    pipeline.get().run().block();
    log().add(copy.order(1, 2).with("total", "no number"), copy.order(2, 2).with("status", "\0"));
    pipeline.get().run().block();

    assertThat(report(Verify.of(pipeline.get()).repair().removeExtra()))
        .extracting(
            CopyReport::missing, CopyReport::different, CopyReport::extra, CopyReport::repaired)
        .containsExactly(0L, 2L, 0L, 0L);
  }

  @Test
  void saysWhenThereWasNothingToCompareOrNoSuchTable() {
    var copy = new Destination.RedisJson();
    log().add(List.of());
    CdcPipeline pipeline = pipeline(copy.sink());
    assertThat(Verify.of(pipeline).run().caveats())
        .singleElement()
        .asString()
        .contains("Nothing was compared");

    log().add(copy.order(1, 1));
    assertThatThrownBy(() -> Guards.of(pipeline).clear("ordrs"))
        .hasMessageContainingAll("no row of ordrs", copy.table);
    assertThat(Guards.of(pipeline).show("a.b.c.expired", "1").get("copy").hasRow()).isFalse();
  }

  @Test
  void goesThroughTheFiltersMappingsAndLookUps() {
    var copy = new Destination.RedisJson();
    log().add(copy.order(1, 1), copy.order(2, 2), copy.order(2, 3));
    Branch branch =
        Branch.to(copy.sink())
            .keepRows(copy.table, row -> !row.text("status").equals("v3"))
            .map(Mappings.rename(Map.of("status", "state")))
            .enrich(1, change -> Mono.just(Row.empty().with("looked", "up")));
    CdcPipeline pipeline =
        log().pipeline().to(branch, Branch.to(Sink.of("audit", batch -> Mono.empty())));
    pipeline.run().block();

    Verification found = Verify.of(pipeline).run();

    assertThat(found.copies().get("copy"))
        .isEqualTo(new Verification.CopyReport(1, 0, 0, 0, 0, 0, 0, 0, List.of()));
    assertThat(found.caveats()).singleElement().asString().contains("audit");
  }

  @Test
  void anExpiredCacheEntryIsNoFault() {
    var copy = new Destination.RedisJson();
    log().add(copy.order(1, 1), copy.order(2, 2));
    CdcPipeline pipeline =
        pipeline(
            RedisSink.builder(RedisServer.shared().url())
                .name("copy")
                .ttl(Duration.ofHours(1))
                .build());
    pipeline.run().block();
    copy.delete("1");
    copy.put("2", "edited");

    assertThat(report(Verify.of(pipeline)))
        .extracting(CopyReport::expired, CopyReport::missing, CopyReport::different)
        .containsExactly(1L, 0L, 1L);
  }

  @Test
  void spellingsThatTheCopyHoldsToBeOneKeyAreOneKey() {
    PostgresDatabase db = PostgresServer.shared().newDatabase();
    db.execute("CREATE EXTENSION citext; CREATE TABLE users (id citext PRIMARY KEY)");
    log()
        .add(
            TestChange.delete("users", "Ada").at(1),
            TestChange.insert("users", "ada").at(2),
            TestChange.insert("users", "bob").at(3),
            TestChange.insert("users", "BOB").at(4),
            TestChange.insert("users", "cy").at(5),
            TestChange.delete("users", "Cy").at(6));
    CdcPipeline pipeline = pipeline(PostgresSink.builder(db.url()).name("copy").build());
    pipeline.run().block();
    db.execute("UPDATE users SET id = 'bob' WHERE id = 'bob'");

    CopyReport report = report(Verify.of(pipeline).repair().removeExtra());

    assertThat(List.of(report.expected(), report.missing(), report.different(), report.extra()))
        .containsExactly(2L, 0L, 1L, 0L);
    assertThat(db.rows("users", List.of("id"))).containsOnlyKeys("ada", "BOB");

    log().add(TestChange.insert("users", "CY").at(7));
    log().pipeline().to(PostgresSink.builder(db.url()).build()).run().block();
    CopyReport ahead = report(Verify.of(pipeline).removeExtra());
    assertThat(List.of(ahead.extra(), ahead.inFlight())).containsExactly(0L, 1L);
    assertThat(db.rows("users", List.of("id"))).containsKey("CY");
  }

  @Test
  void aColumnThatHasLeftARowIsComparedThoughTheSinkNeverSawIt() {
    PostgresDatabase db = PostgresServer.shared().newDatabase();
    db.execute("CREATE TABLE t (id int PRIMARY KEY, b text, own text)");
    log().add(TestChange.insert("t", 7).with("b", "b"), TestChange.update("t", 7).at(2));
    CdcPipeline pipeline = pipeline(PostgresSink.builder(db.url()).name("copy").build());
    pipeline.run().block();
    db.execute("UPDATE t SET b = 'b', own = 'mine'; UPDATE cdcsink.targets SET carried = '{}'");

    assertThat(report(Verify.of(pipeline).repair()).different()).isOne();

    assertThat(db.query("TABLE t"))
        .containsExactly(Row.fromJson("{\"id\":7,\"b\":null,\"own\":\"mine\"}"));
  }

  @Test
  void aRepairDoesNotDecodeAnotherDatabasesValuesByTheTargetsTypes() {
    PostgresDatabase db = PostgresServer.shared().newDatabase();
    db.execute("CREATE TABLE t (id int PRIMARY KEY, at timestamp)");
    String value =
        """
        {"op":"c","after":{"id":1,"at":1767261600000},\
        "source":{"connector":"mysql","table":"t","file":"binlog.1","pos":1,"row":0}}""";
    log().add(List.of(SourceRecord.of("t", "{\"id\":1}", value)));
    pipeline(Sink.of("copy", batch -> Mono.empty())).run().block();
    Verify verify =
        Verify.of(
            pipeline(PostgresSink.builder(db.url()).name("copy").sameTypesAsSource().build()));

    assertThatThrownBy(verify.repair()::run).hasMessageContaining("datetime(DIGITS)");
    assertThat(db.query("TABLE t")).isEmpty();
  }

  @Test
  void scansATableOfManyPagesWithACompositeKey() {
    PostgresDatabase db = PostgresServer.shared().newDatabase();
    db.execute("CREATE TABLE lines (shop text, at timestamptz, PRIMARY KEY (shop, at))");
    log()
        .add(
            TestChange.insert("lines", 0)
                .key(Row.empty().with("shop", "a:b").with("at", "2026-01-01T00:00:00Z")));
    CdcPipeline pipeline = pipeline(PostgresSink.builder(db.url()).name("copy").build());
    pipeline.run().block();
    db.execute(
        "INSERT INTO lines SELECT n % 3, now() + n * interval '1 ms' FROM generate_series(1, 12000) n");

    assertThat(report(Verify.of(pipeline).removeExtra()).repaired()).isEqualTo(12_000);
    assertThat(db.query("SELECT * FROM lines")).hasSize(1);
    assertThat(
            Guards.of(pipeline).show("lines", "a\\:b:2026-01-01T00\\:00\\:00Z").get("copy").guard())
        .isNotNull();
    assertThatThrownBy(() -> Guards.of(pipeline).show("lines", "a"))
        .hasMessageContaining("shop:at");
  }

  @Test
  void sparesTheRowsOfRecordsThatCannotBeDecodedNow() {
    var copy = new Destination.RedisJson();
    log().add(copy.order(1, 1), copy.order(2, 2));
    pipeline(copy.sink()).run().block();
    Format broken =
        (topic, state) ->
            record ->
                record.offset() == 2 ? null : Formats.auto().decoder(topic, null).decode(record);

    assertThat(report(Verify.of(log().pipeline().format(broken).to(copy.sink())).removeExtra()))
        .isEqualTo(new Verification.CopyReport(1, 0, 0, 0, 0, 0, 1, 0, List.of()));
    assertThat(Verify.of(pipeline(copy.sink())).run().isClean()).isTrue();
  }

  @ParameterizedTest
  @MethodSource("io.cdcsink.operations.Destination#all")
  void aRemovedExtraRowStaysRemovedUntilItChangesAgain(Destination copy, @TempDir Path logs) {
    var old = new RecordFile(logs.resolve("old.jsonl")).add(copy.order(1, 1), copy.order(2, 2));
    var current = new RecordFile(logs.resolve("current.jsonl")).add(copy.order(1, 1));
    old.pipeline().to(copy.sink()).run().block();

    assertThat(
            Verify.of(current.pipeline().to(copy.sink()))
                .removeExtra()
                .run()
                .copies()
                .get("copy")
                .repaired())
        .isOne();

    old.pipeline().to(copy.sink()).run().block();
    assertThat(Guards.of(old.pipeline().to(copy.sink())).show(copy.table, "2").get("copy").hasRow())
        .isFalse();
    old.add(copy.order(2, 3)).pipeline().to(copy.sink()).run().block();
    assertThat(Guards.of(old.pipeline().to(copy.sink())).show(copy.table, "2").get("copy").hasRow())
        .isTrue();
  }
}
