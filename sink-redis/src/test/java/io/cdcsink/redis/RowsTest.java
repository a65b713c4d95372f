package io.cdcsink.redis;

import static io.cdcsink.redis.Runs.deadLetters;
import static io.cdcsink.redis.Runs.deliver;
import static io.cdcsink.redis.Runs.failureOf;
import static io.cdcsink.redis.Runs.newTable;
import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class RowsTest {
  private static final String UNCHANGED = TestChange.UNCHANGED;

  private final RedisServer redis = RedisServer.shared();
  private final String table = newTable();
  private final String key = table + ":1";
  private final Sink json = RedisSink.builder(redis.url()).build();
  private final Sink hash = RedisSink.builder(redis.url()).asHash().build();

  @Test
  void theKeyHoldsTheRowAndNothingElse() {
    deliver(json, insert(table, 1).with("name", "Zoë").with("gone", null));

    assertThat(redis.command("GET", key)).isEqualTo("{\"id\":1,\"name\":\"Zoë\",\"gone\":null}");
    assertThat(redis.keys(table)).containsExactly(key);
    assertThat(redis.command("TTL", key)).isEqualTo(-1L);
  }

  @Test
  void aFieldThatLeavesTheRowLeavesTheHash() {
    deliver(hash, insert(table, 1).with("a", 1).with("b", 2).with("c", 3).with("d", 4));
    deliver(hash, update(table, 1).at(2).with("b", null).with("c", List.of(1, "x")).with("d", 4));
    deliver(hash, update(table, 1).at(3).with("c", UNCHANGED).with("d", null));

    assertThat(redis.rows(table).get("1").toMap()).isEqualTo(Map.of("id", "1", "c", "[1,\"x\"]"));
  }

  @Test
  void aHashWhoseColumnsAreAllNullIsStillARow() {
    List<Change> changes =
        Stream.of(
                insert(table, 1).with("a", null),
                update(table, 1).at(2).with("a", "x"),
                update(table, 1).at(3).with("a", null))
            .map(change -> change.toChange().mapRows(row -> row.without("id")))
            .toList();
    List<Object> stored = new ArrayList<>();
    hash.open().block();
    for (Change change : changes) {
      Completeness how = stored.isEmpty() ? Completeness.WHOLE : Completeness.PARTIAL;
      var batch = new Batch(List.of(change.toBuilder().completeness(how).build()));
      assertThat(hash.write(batch).block()).isEqualTo(batch.allApplied());
      Copy.Found found = hash.copy().read(new Batch(List.of(change))).block().get(0);
      assertThat(found.id()).isEqualTo(key);
      assertThat(found.differing()).isEmpty();
      stored.add(redis.rows(table).get("1").toMap());
    }
    hash.close().block();

    Map<String, String> empty = Map.of("cdcsink/empty", "");
    assertThat(stored).containsExactly(empty, Map.of("a", "x"), empty);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPartialChangeRemovesADroppedColumnButNotTheOnlyCopyOfARenamedOne(boolean asHash) {
    Sink sink = asHash ? hash : json;
    String odd = "a \"b\"\\.\n\0é";
    deliver(
        sink,
        insert(table, 1).with("dropped", "x").with(odd, "large").with("", "old"),
        insert(table, 2).with("old_name", "large"));

    deliver(
        sink,
        update(table, 1).at(2).with(odd, UNCHANGED).with("", "</\u2028\\u0041"),
        update(table, 2).at(2).with("new_name", UNCHANGED));

    Map<String, Row> rows = redis.rows(table);
    assertThat(rows.get("1").without("id").toMap())
        .isEqualTo(Map.of(odd, "large", "", "</\u2028\\u0041"));
    assertThat(rows.get("2").get("old_name")).isEqualTo("large");
  }

  @Test
  void aHashCanHaveMoreFieldsThanLuaCanUnpack() {
    Map<String, Object> columns = new HashMap<>();
    IntStream.range(0, 4_500).forEach(i -> columns.put("c" + i, i));

    CdcPipeline.from(MemorySource.of(insert(table, 1)))
        .map(change -> change.mapRows(row -> Row.of(columns)))
        .to(hash)
        .run()
        .block();

    assertThat(redis.command("HLEN", key)).isEqualTo(4_500L);
  }

  @Test
  void aBatchCanBeLargerThanLuaCanUnpack() {
    var batch =
        new Batch(IntStream.range(0, 9_000).mapToObj(id -> insert(table, id).toChange()).toList());

    var outcomes = json.open().then(json.write(batch)).block();
    json.close().block();

    assertThat(outcomes).isEqualTo(batch.allApplied());
    assertThat(redis.keys(table)).hasSize(9_000);
  }

  @Test
  void aMergeKeepsTheOtherMembersByteForByte() {
    String kept = "\"big\":123456789012345678901234567890.10,\"deep\":{\"n\":[{},\"]},\\\"\\\\\"]}";
    redis.command("SET", key, " { \"id\":1," + kept + ", \"\\u00e9\":\"old\",\"n\":1}");

    deliver(
        json,
        update(table, 1)
            .with("big", UNCHANGED)
            .with("deep", UNCHANGED)
            .with("é", "new")
            .with("n", null)
            .with("z", "{"));

    assertThat(redis.command("GET", key))
        .isEqualTo("{\"id\":1," + kept + ",\"é\":\"new\",\"n\":null,\"z\":\"{\"}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "plain", "[1]", "{\"a\":\"cut", "{\"a\":{}"})
  void aPartialChangeToSomethingOtherThanAnObjectFailsAlone(String stored) {
    redis.command("SET", key, stored);

    var letters = deadLetters(json, update(table, 1).with("body", UNCHANGED), insert(table, 2));

    assertThat(letters)
        .singleElement()
        .matches(letter -> letter.reason().contains("no JSON object"));
    assertThat(redis.command("GET", key)).isEqualTo(stored);
    assertThat(redis.keys(table)).hasSize(2);
  }

  @Test
  void twoWritersMergingIntoOneRowLoseNoColumn() {
    deliver(json, insert(table, 1));
    Sink other = RedisSink.builder(redis.url()).build();
    Mono.when(json.open(), other.open()).block();

    Flux.range(0, 200)
        .flatMap(
            i -> {
              Change change = update(table, 1).with("c" + i, i).with("body", UNCHANGED).toChange();
              return (i % 2 == 0 ? json : other).write(new Batch(List.of(change)));
            })
        .blockLast();
    Mono.when(json.close(), other.close()).block();

    assertThat(redis.rows(table).get("1").columns()).hasSize(201);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKeyOfTheWrongTypeFailsItsChangeAlone(boolean asHash) {
    redis.command("RPUSH", key, "theirs");

    var letters =
        deadLetters(asHash ? hash : json, insert(table, 0), insert(table, 1), insert(table, 2));

    assertThat(letters).singleElement().matches(letter -> letter.reason().contains("other than a"));
    assertThat(redis.command("LPOP", key)).isEqualTo("theirs");
    assertThat(redis.rows(table)).containsOnlyKeys("0", "2");
  }

  @Test
  void aRowThatCannotBeDecodedFailsAlone() {
    var letters = new MemoryDeadLetters();
    var source = MemorySource.of(insert(table, 1), insert(table, 2));

    CdcPipeline.from(source)
        .map(
            change ->
                change.key().id().equals("1")
                    ? change.mapRows(row -> Row.of(Map.of("x", new Object())))
                    : change)
        .deadLetters(letters)
        .to(json)
        .run()
        .block();

    assertThat(letters.letters()).hasSize(1);
    assertThat(redis.rows(table)).containsOnlyKeys("2");
  }

  @Test
  void oneScanFindsTheRowsOfManyTables() {
    try (var own = RedisServer.start(Map.of())) {
      Sink sink = RedisSink.builder(own.url()).targetFor("c", "{id}.c").build();
      var batch =
          new Batch(Stream.of("a", "a*[\\", "c").map(name -> insert(name, 1).toChange()).toList());
      sink.open().then(sink.write(batch)).block();
      own.command("MSET", "a:\n2", "{}", "ab:1", "{}", "1xc", "{}");
      List<String> targets =
          sink.copy().read(batch).block().stream().map(Copy.Found::target).toList();
      own.command("CONFIG", "RESETSTAT");

      var found =
          sink.copy()
              .scanAll(targets, Set.of())
              .collectMap(row -> row.getValue().id(), row -> targets.indexOf(row.getKey()))
              .block();
      sink.close().block();

      assertThat(found).isEqualTo(Map.of("a:1", 0, "a:\n2", 0, "a*[\\:1", 1, "1.c", 2));
      assertThat(Runs.calls(own, "scan")).isOne();
    }
  }

  @Test
  void twoTablesCannotOverwriteEachOther() {
    failureOf(json, insert(table, 1), insert(table, 1).schema("audit"))
        .hasMessageContaining("overwrite each other");
  }

  @Test
  void aTargetThatNamesNoRowGetsTheIdAdded() {
    Sink sink =
        RedisSink.builder(redis.url())
            .target("all-{table}")
            .targetFor("audit." + table, "own-{table}:")
            .build();

    assertThat(deadLetters(sink, insert(table, 1), insert(table, 2).schema("audit"))).isEmpty();
    assertThat(redis.keys("all-" + table)).containsExactly("all-" + table + ":1");
    assertThat(redis.keys("own-" + table)).containsExactly("own-" + table + ":2");
  }

  @Test
  void aRowCannotOverwriteAKeyOfOurs() {
    Sink sink = RedisSink.builder(redis.url()).target("{id}").build();

    assertThat(deadLetters(sink, insert(table, "cdcsink/" + table))).hasSize(1);
    assertThat(redis.keys("cdcsink/" + table)).isEmpty();
  }

  @Test
  void anyKeyTextHasItsGuardInItsSlot() {
    RedisCluster cluster = RedisCluster.shared();
    Sink sink = RedisSink.builder(cluster.url()).build();
    List<String> ids =
        List.of("{a}", "{a}b", "{}", "{}{a}", "}", "{", "}{", "a}b{c}", "{{a}}", "", "é *\r\n");

    deliver(sink, ids.stream().map(id -> insert(table, id).at(2)).toArray(TestChange[]::new));
    var late =
        deliver(sink, ids.stream().map(id -> delete(table, id).at(1)).toArray(TestChange[]::new));
    assertThat(late.stale()).isEqualTo(ids.size());
    assertThat(cluster.rows(table)).containsOnlyKeys(ids);

    deliver(sink, truncate(table).at(3));
    assertThat(cluster.rows(table)).isEmpty();
  }
}
