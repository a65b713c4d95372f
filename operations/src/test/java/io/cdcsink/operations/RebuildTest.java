package io.cdcsink.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.database.DebeziumDatabase;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rebuilds from Kafka and from a file. The cli's tests have embedded Debezium and a real kill. */
class RebuildTest {
  private static final Duration LONG = Duration.ofMinutes(2);

  private final String index = "t" + UUID.randomUUID().toString().replace("-", "");
  private final Map<String, Row> source = new ConcurrentHashMap<>();
  private final AtomicLong lsn = new AtomicLong();

  /** An update leaves the large column out, unless it changes that column. */
  private SourceRecord change(String op, long id, boolean hasBody) {
    long n = lsn.incrementAndGet();
    Row row =
        Row.empty()
            .with("id", id)
            .with("n", n)
            .with("body", hasBody ? "body " + n : "__debezium_unavailable_value");
    source.compute(
        Long.toString(id), (key, old) -> op.equals("d") ? null : hasBody ? row : old.with("n", n));
    return SourceRecord.of(
        "rebuilt.public." + index,
        "{\"id\":" + id + "}",
        """
        {"%s":%s,"op":"%s","source":{"connector":"postgresql","name":"shop","db":"shop","schema":"public","table":"%s","lsn":%d,"ts_ms":1000}}"""
            .formatted(
                op.equals("d") ? "before" : "after", Json.of(row.toMap()).text(), op, index, n));
  }

  private CdcPipeline fromKafka(Sink sink) {
    return CdcPipeline.from(
            KafkaSource.builder()
                .bootstrapServers(KafkaServer.shared().bootstrapServers())
                .groupId(index)
                .topics("rebuilt.public." + index)
                .build())
        .dedupe()
        .checkpointInterval(Duration.ofMillis(100))
        .to(sink);
  }

  /**
   * Interrupts a rebuild in its fill, and finishes it, while the log grows and a reader counts
   * rows.
   */
  private void rebuildBesideWriters(
      Supplier<Sink> sink, String into, Supplier<Map<String, Row>> rows, Supplier<Long> count) {
    KafkaServer kafka = KafkaServer.shared();
    kafka.createTopics(2, List.of("rebuilt.public." + index));
    kafka.publish(LongStream.rangeClosed(1, 200).mapToObj(id -> change("c", id, true)).toList());
    var busy = new AtomicBoolean(true);
    try (RunningPipeline running = fromKafka(sink.get()).start()) {
      await()
          .atMost(LONG)
          .ignoreExceptions()
          .until(() -> rows.get().size() == 200 && count.get() == 200);
      var writer =
          CompletableFuture.runAsync(
              () -> {
                for (long i = 0; busy.get(); i++) {
                  List<SourceRecord> next =
                      new ArrayList<>(
                          List.of(
                              change("u", 1 + i % 200, i % 3 == 0),
                              change("u", 1 + (i + 198) % 200, false),
                              change("c", 1000 + i, true)));
                  if (i > 3) {
                    next.addAll(List.of(change("u", 998 + i, false), change("d", 996 + i, false)));
                  }
                  kafka.publish(next);
                  Pace.pause(Duration.ofMillis(20));
                }
              },
              task -> new Thread(task).start());
      var reader =
          CompletableFuture.runAsync(
              () -> {
                while (busy.get()) {
                  assertThat(count.get()).isGreaterThanOrEqualTo(200);
                  Pace.pause(Duration.ofMillis(20));
                }
              },
              task -> new Thread(task).start());
      try {
        Supplier<Rebuild> rebuild =
            () -> Rebuild.of(fromKafka(sink.get()), sink.get().name(), into);
        assertThatThrownBy(
                rebuild
                        .get()
                        .rowsPerSecond(250)
                        .progress(
                            (step, done) -> {
                              if (step.equals("filling")) {
                                throw new IllegalStateException("killed");
                              }
                            })
                    ::run)
            .hasMessage("killed");
        assertThat(rebuild.get().run().notes())
            .singleElement()
            .asString()
            .contains("old rows are kept");
        long swapped = lsn.get();
        await().atMost(LONG).until(() -> lsn.get() > swapped + 50);
      } finally {
        busy.set(false);
      }
      writer.join();
      reader.join();
      running.caughtUp().block(LONG);
      assertThat(rows.get()).isEqualTo(source);
      assertThat(running.summary().records()).as("nothing was read again").isEqualTo(lsn.get());
    }
  }

  @Test
  void aTableIsSwappedWithItsViewsKeysAndGrants() {
    PostgresDatabase copy = PostgresServer.shared().newDatabase();
    copy.execute(
        """
        CREATE TABLE %1$s (id bigint PRIMARY KEY, n bigserial, body text);
        CREATE VIEW shown WITH (security_barrier) AS SELECT id FROM %1$s;
        CREATE TABLE notes (item bigint REFERENCES %1$s);
        CREATE ROLE %1$s; GRANT SELECT ON %1$s TO %1$s; GRANT UPDATE (body) ON %1$s TO %1$s;
        ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON %1$s USING (id < 5);
        CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
        CREATE TRIGGER quiet BEFORE UPDATE ON %1$s FOR EACH ROW EXECUTE FUNCTION pass()"""
            .formatted(index));

    rebuildBesideWriters(
        () -> PostgresSink.builder(copy.url()).build(),
        "fresh",
        () -> copy.rows(index, List.of("id")),
        () -> (long) copy.query("SELECT id FROM shown").size());

    assertThat(copy.rows(index + "_old", List.of("id"))).hasSizeGreaterThanOrEqualTo(200);
    copy.execute("DROP TABLE " + index + "_old");
    assertThat(
            copy.query(
                """
        SELECT 1 AS found FROM pg_constraint, pg_policy, pg_trigger, pg_class v
        WHERE confrelid = '%1$s'::regclass AND convalidated AND polrelid = confrelid AND tgrelid = confrelid AND tgname = 'quiet'
          AND v.relname = 'shown' AND v.reloptions = '{security_barrier=true}'
          AND has_table_privilege('%1$s', confrelid, 'SELECT') AND has_column_privilege('%1$s', confrelid, 'body', 'UPDATE')"""
                    .formatted(index)))
        .hasSize(1);
  }

  @Test
  void aConcreteIndexBecomesAnAliasOfTheUsersNewIndex() {
    ElasticsearchServer server = ElasticsearchServer.shared();
    server.call(
        "PUT",
        "/" + index + "-v2",
        "{\"mappings\":{\"properties\":{\"body\":{\"type\":\"keyword\"}}}}");

    rebuildBesideWriters(
        () -> ElasticsearchSink.builder(server.url()).build(),
        "{table}-v2",
        () -> server.rows(index),
        () -> count(server));

    assertThat(server.rows(index + "-v2")).isEqualTo(source);
    assertThat(server.rows(index + "-old")).hasSizeGreaterThanOrEqualTo(200);
    Rebuild.of(
            fromKafka(ElasticsearchSink.builder(server.url()).build()),
            "elasticsearch",
            index + "-v3")
        .run();
    assertThat(server.request("GET", "/" + index + "/_mapping", "").body())
        .contains(index + "-v3", "keyword")
        .doesNotContain("-v2");
    assertThat(server.rows(index)).isEqualTo(source);
  }

  /** The one search that is under way as an index gives up its name gets a 503, and no other. */
  private long count(ElasticsearchServer server) {
    String path = "/" + index + "/_count";
    var answer = server.request("POST", path, "{}");
    Row count =
        answer.status() == 503 ? server.call("POST", path, "{}") : Row.fromJson(answer.body());
    return (Long) count.get("count");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{id}", "item-{id}"})
  void theSourceDatabaseFillsAnIndexWhoseLogHasExpired(String id) {
    ElasticsearchServer server = ElasticsearchServer.shared();
    try (var shop = new Shop(300)) {
      Supplier<Sink> sink = () -> ElasticsearchSink.builder(server.url()).id(id).build();
      shop.pipeline().to(sink.get()).run().block();
      Backfill.of(shop.pipeline().to(sink.get())).run();
      try (RunningPipeline running = shop.pipeline(shop.source()).to(sink.get()).start()) {
        shop.expireLog();
        shop.keepWriting(
            20,
            () -> {
              shop.publish();
              Pace.pause(Duration.ofMillis(10));
            });
        Rebuild.of(shop.pipeline().to(sink.get()), "elasticsearch", "{table}-v2").run();
        shop.close();
        running.caughtUp().block(LONG);
      }
      assertThat(server.rows(shop.table + "-v2").values())
          .containsExactlyInAnyOrderElementsOf(shop.rowsIn(shop.database).values());
    }
  }

  private static CdcPipeline toCopy(CdcPipeline.Builder from, PostgresDatabase copy) {
    return from.to(PostgresSink.builder(copy.url()).build());
  }

  @Test
  void aColumnThatCannotBeReadIsNeverSwappedAway() {
    var shop = new Shop(20);
    PostgresDatabase copy = shop.newCopy();
    toCopy(shop.pipeline(), copy).run().block(LONG);
    String add =
        "ALTER TABLE %s ADD tier text; UPDATE %1$s SET tier = 'gold'".formatted(shop.table);
    shop.database.execute(add);
    copy.execute(add);

    assertThatThrownBy(Rebuild.of(toCopy(shop.pipeline(), copy), "postgres", "fresh")::run)
        .hasMessageContainingAll("[tier]", "nothing was swapped");
    assertThat(shop.rowsIn(copy).get("1").text("tier")).isEqualTo("gold");

    var excluding =
        DebeziumDatabase.builder(shop.database.url())
            .connectorProperty("column.exclude.list", "public." + shop.table + ".tier")
            .build();
    Rebuild.of(toCopy(shop.pipeline().sourceDatabase(excluding), copy), "postgres", "fresh").run();
    assertThat(shop.rowsIn(copy)).hasSize(20);
  }

  @Test
  void anUnreadTableStopsTheSwapOfItsTargetAndIsOtherwiseNamed() {
    var shop = new Shop(20);
    PostgresDatabase copy = shop.newCopy();
    String quiet = shop.table + "_quiet";
    shop.database.execute("CREATE TABLE %s AS SELECT 99 id".formatted(quiet));
    shop.kafka.createTopics(1, List.of(shop.topic + "_quiet"));
    Supplier<CdcPipeline.Builder> both =
        () -> shop.pipeline(shop.source().topics(shop.topic, shop.topic + "_quiet").stopAtEnd());
    toCopy(both.get(), copy).run().block(LONG);
    Sink shared = PostgresSink.builder(copy.url()).targetFor(quiet, shop.table).build();

    assertThatThrownBy(Rebuild.of(both.get().to(shared), "postgres", "fresh")::run)
        .hasMessageContainingAll(quiet, "nothing was swapped");
    assertThat(Rebuild.of(toCopy(both.get(), copy), "postgres", "fresh").run().notes())
        .anyMatch(note -> note.contains(quiet) && note.contains("NOT read"));
  }

  @Test
  void eachRefusalNamesItsWayOutAndSwapsNothing(@TempDir Path folder) throws IOException {
    PostgresDatabase copy = PostgresServer.shared().newDatabase();
    copy.execute(
        "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (LIKE a INCLUDING ALL); CREATE TABLE strict (id int PRIMARY KEY CHECK (id > 1)); CREATE TABLE used AS SELECT 1 AS id");
    Path log =
        Files.write(
            folder.resolve("log.jsonl"),
            Stream.of("a", "b")
                .map(
                    table ->
                        Json.of(
                                Map.of(
                                    "topic",
                                    table,
                                    "key",
                                    "{\"id\":1}",
                                    "value",
                                    "{\"after\":{\"id\":1},\"op\":\"c\",\"source\":{\"connector\":\"postgresql\",\"table\":\""
                                        + table
                                        + "\",\"lsn\":1}}"))
                            .text())
                .toList());
    CdcPipeline pipeline =
        CdcPipeline.from(FileSource.of(log))
            .to(
                PostgresSink.builder(copy.url()).build(),
                RedisSink.builder(RedisServer.shared().url()).target(index + "{table}").build());
    pipeline.run().block();

    assertThatThrownBy(Rebuild.of(pipeline, "redis", "x")::run)
        .hasMessageContaining("cdcsink backfill");
    assertThatThrownBy(Rebuild.of(pipeline, "postgres", "x")::run).hasMessageContaining("--table");
    assertThatThrownBy(Rebuild.of(pipeline, "postgres", "b").table("a")::run)
        .hasMessageContaining("new name");
    assertThatThrownBy(Rebuild.of(pipeline, "postgres", "used").table("a")::run)
        .hasMessageContaining("already holds rows");
    assertThatThrownBy(Rebuild.of(pipeline, "postgres", "strict").table("a")::run)
        .hasMessageContaining("nothing was swapped");
    copy.execute("CREATE MATERIALIZED VIEW frozen AS TABLE a");
    assertThatThrownBy(Rebuild.of(pipeline, "postgres", "x").table("a")::run)
        .hasMessageContaining("frozen");

    copy.execute("DROP MATERIALIZED VIEW frozen; ALTER TABLE b ADD FOREIGN KEY (id) REFERENCES a");
    assertThat(Rebuild.of(pipeline, "postgres", "{table}_v2").run().notes()).hasSize(2);
    assertThat(
            copy.query(
                "SELECT id FROM a JOIN b USING (id) JOIN a_old USING (id), pg_constraint WHERE conrelid = 'b'::regclass AND confrelid = 'a'::regclass"))
        .hasSize(1);
  }
}
