package io.cdcsink.redis;

import static io.cdcsink.redis.Runs.deliver;
import static io.cdcsink.redis.Runs.failureOf;
import static io.cdcsink.redis.Runs.newTable;
import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.format.Format;
import io.cdcsink.redis.internal.guard.GuardKeys;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GuardsTest {
  private static final long HOUR = 3_600;

  private final RedisServer redis = RedisServer.shared();
  private final String table = newTable();
  private final Sink sink = builder().build();

  @Test
  void theStoredFormStaysAsItIs() {
    try (var own = RedisServer.start(Map.of())) {
      deliver(
          RedisSink.builder(own.url()).build(),
          truncate("orders").at(1),
          insert("orders", 7).at(141));

      assertThat(own.keys("cdcsink/"))
          .filteredOn(key -> !key.startsWith("cdcsink/m{"))
          .containsExactly("cdcsink/g{3xf}orders:7", "cdcsink/t{1bz}DD_d3JRITJGECY9rCY9r");
      assertThat(own.command("GET", "cdcsink/g{3xf}orders:7"))
          .isEqualTo(
              "1|DD_d3JRITJGECY9rCY9r|r|1700000000000|"
                  + insert("orders", 7).at(141).toChange().version().encode());
    }
  }

  @Test
  void aReplayKeepsTheStoredSourceTime() {
    deliver(sink, insert(table, 1).at(5).sourceTime(Instant.ofEpochMilli(111_111)));
    deliver(sink, insert(table, 1).at(5).with("n", 2).sourceTime(Instant.ofEpochMilli(222_222)));

    assertThat(redis.command("GET", guard(1))).asString().contains("|111111|");
    assertThat(redis.rows(table).get("1").text("n")).isEqualTo("2");
  }

  @Test
  void aNewerFormatOrDamageStopsThePipeline() {
    deliver(sink, insert(table, 1));
    String stored = (String) redis.command("GET", guard(1));

    redis.command("SET", guard(1), "2" + stored.substring(1));
    failureOf(sink, delete(table, 1).at(9)).hasMessageContainingAll("format 2", "Upgrade");
    failureOf(sink, truncate(table).at(2)).hasMessageContainingAll("format 2", "Upgrade");
    redis.command("SET", guard(1), "garbage");
    failureOf(sink, delete(table, 1).at(9)).hasMessageContaining("damaged");

    assertThat(redis.rows(table)).containsKey("1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withATtlGuardsExpireWellAfterTheirRows(boolean asHash) {
    var builder = builder().ttl(Duration.ofHours(1));

    deliver((asHash ? builder.asHash() : builder).build(), insert(table, 1), delete(table, 2));

    assertThat(ttl(table + ":1")).isBetween(HOUR / 2, HOUR);
    assertThat(ttl(guard(1))).isBetween(168 * HOUR, 169 * HOUR);
    assertThat(ttl(guard(2))).isBetween(168 * HOUR, 169 * HOUR);
  }

  @Test
  void aPartialChangeToAnExpiredRowLeavesItAbsent() {
    Sink cache = builder().ttl(Duration.ofMillis(1)).build();
    deliver(cache, insert(table, 1).at(1).with("body", "large"));
    await().until(() -> redis.keys(table).isEmpty());
    Sink lasting = builder().ttl(Duration.ofHours(1)).build();

    deliver(lasting, update(table, 1).at(3).with("body", TestChange.UNCHANGED));
    SinkSummary older = deliver(lasting, update(table, 1).at(2));

    assertThat(older.stale()).isOne();
    assertThat(redis.keys(table)).isEmpty();
  }

  @Test
  void onlyTombstonesExpireAndOnlyWithARetention() {
    Sink retaining = builder().tombstoneRetention(Duration.ofHours(1)).build();

    deliver(sink, delete(table, 1));
    deliver(retaining, delete(table, 2), delete(table, 3));
    deliver(retaining, insert(table, 3).at(2));

    assertThat(ttl(guard(1))).isEqualTo(-1);
    assertThat(ttl(guard(2))).isBetween(HOUR / 2, HOUR);
    assertThat(ttl(guard(3))).isEqualTo(-1);
  }

  @Test
  void aTruncateRemovesOnlyOurRowsOfItsTable() {
    String other = newTable();
    deliver(sink, insert(table, 1), delete(table, 2), insert(other, 1));
    redis.command("MSET", table + ":2", "{}", table + ":3", "{}");

    deliver(sink, truncate(table).at(5));

    assertThat(redis.rows(table)).containsOnlyKeys("2", "3");
    assertThat(redis.rows(other)).containsOnlyKeys("1");
    assertThat(redis.command("EXISTS", guard(1), guard(2))).isEqualTo(0L);
  }

  @Test
  void aTruncateLeavesAnotherCopyOfTheTableAlone() {
    Sink one = builder().target("one-{table}:{key.id}").build();
    Sink two = builder().target("two-{table}:{key.id}").build();
    deliver(one, insert(table, 1));
    deliver(two, insert(table, 1));

    deliver(one, truncate(table).at(5));
    deliver(two, insert(table, 2).at(2));

    assertThat(redis.rows("one-" + table)).isEmpty();
    assertThat(redis.rows("two-" + table)).containsOnlyKeys("1", "2");
  }

  @Test
  void aTruncateFindsRowsThatAFunctionNamed() {
    Sink named = builder().target((from, key) -> table + ":" + UUID.fromString(key.id())).build();
    deliver(named, insert(table, UUID.randomUUID().toString()));
    assertThat(redis.rows(table)).hasSize(1);

    deliver(named, truncate(table).at(5));

    assertThat(redis.rows(table)).isEmpty();
  }

  @Test
  void aTruncateKnowsItsTableInATrimmedEnvelope() {
    deliver(sink, insert(table, 1));
    Version version = truncate(table).at(5).toChange().version();
    Change trimmed = Change.builder(Table.named(table), Operation.TRUNCATE, version).build();

    CdcPipeline.from(MemorySource.of(truncate(table)))
        .format(Format.of(record -> List.of(trimmed)))
        .to(sink)
        .run()
        .block();

    assertThat(redis.rows(table)).isEmpty();
  }

  @Test
  void aTruncateOfANamesakeStops() {
    failureOf(sink, insert(table, 1), truncate(table).schema("audit").at(5))
        .hasMessageContaining("overwrite each other");
  }

  @Test
  void aNamesakeInAnotherRunStopsUnlessItWasRenamed() {
    deliver(sink, insert(table, 1), insert(table, 2), insert(table, "b:1"));
    Table former = insert(table, 1).toChange().table();
    TestChange namesake = insert(table, 1).schema("audit").at(5);

    failureOf(builder().build(), namesake)
        .hasMessageContainingAll("overwrite each other", "renamed");
    failureOf(builder().build(), insert(table + ":b", 1))
        .hasMessageContaining("overwrite each other");

    Sink renamed =
        builder().renamed(former.toString(), namesake.toChange().table().toString()).build();
    deliver(renamed, namesake);
    deliver(renamed, truncate(table).schema("audit").at(6));
    assertThat(redis.rows(table)).isEmpty();
  }

  @Test
  void aRunningWriterHonoursAnotherInstancesTruncate() {
    var source = MemorySource.unbounded().add(insert(table, 1));
    try (RunningPipeline run = CdcPipeline.from(source).to(sink).start()) {
      await().until(() -> redis.rows(table).size() == 1);

      deliver(builder().build(), truncate(table).at(5));
      source.add(insert(table, 2).at(4), insert(table, 3).at(6)).end();

      assertThat(run.completion().block().sink("redis").stale()).isOne();
    }
    assertThat(redis.rows(table)).containsOnlyKeys("3");
  }

  private RedisSink.Builder builder() {
    return RedisSink.builder(redis.url());
  }

  private String guard(int id) {
    return new String(GuardKeys.guardOf((table + ":" + id).getBytes(UTF_8)), UTF_8);
  }

  private long ttl(String key) {
    return (Long) redis.command("TTL", key);
  }
}
