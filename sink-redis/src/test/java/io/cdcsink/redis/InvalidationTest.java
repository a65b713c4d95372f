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
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InvalidationTest {
  private final RedisServer redis = RedisServer.shared();
  private final String table = newTable();
  private final RedisInvalidationSink.Builder builder = RedisInvalidationSink.builder(redis.url());

  @Test
  void deletesTheRowsKeyByDefault() {
    cache("1", "2", "3");

    deliver(builder.build(), update(table, 1), delete(table, 2));

    assertThat(cached()).containsExactly("3");
  }

  @Test
  void deletesTheKeysOfEveryValueThatAColumnHad() {
    cache("a", "b", "c", "d", "e", "null");

    deliver(
        builder.keys("{table}:{row.email}").build(),
        update(table, 1).at(3).before("email", "b").with("email", "c"),
        update(table, 1).at(2).before("email", "a").with("email", "b"),
        update(table, 1).at(4).before("email", "c").with("email", null),
        delete(table, 2).with("email", "d"));

    assertThat(cached()).containsExactly("e", "null");
  }

  @Test
  void aTemplateCanBeForOneTableAndHoldBraces() {
    cache("{row.n}1-5", "{row.n}2-5");
    Sink sink = builder.keysFor("public.users", table + ":{{row.n}}{id}-{row.n}").build();

    deliver(
        sink, insert("users", 1).with("n", 5), insert("other", 2).with("n", 5), truncate("other"));

    assertThat(cached()).containsExactly("{row.n}2-5");
    failureOf(sink, truncate("users")).hasMessageContaining("truncated");
  }

  @Test
  void stopsWhenTheOldValueIsNotSentUnlessThatIsAccepted() {
    Sink sink = builder.keys("{table}:{row.email}").build();
    TestChange update = update(table, 1).with("email", "a");

    failureOf(sink, update)
        .hasMessageContainingAll("REPLICA IDENTITY FULL", "acceptMissingOldRows");
    failureOf(sink, delete(table, 2).before("email", "")).hasMessageContaining("old values");

    assertThat(deliver(builder.acceptMissingOldRows().build(), update).applied()).isOne();
  }

  @Test
  void aMisspeltColumnIsNotSilent() {
    assertThat(
            deadLetters(builder.keys("{row.emial}").build(), insert(table, 1).with("email", "a")))
        .singleElement()
        .matches(letter -> letter.reason().contains("emial"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.keys("{email}"))
        .withMessageContaining("{row.COLUMN}");
  }

  @Test
  void aFunctionThatThrowsFailsItsChangeAlone() {
    cache("a", "b", "c");
    Sink sink =
        builder.keys(change -> List.of(table + ":" + change.row().text("tag").trim())).build();

    var letters =
        deadLetters(
            sink,
            insert(table, 1),
            update(table, 1).at(2).with("tag", "a"),
            insert(table, 2).with("tag", "b"));

    assertThat(letters).hasSize(1);
    assertThat(cached()).containsExactly("c");
  }

  @Test
  void worksAcrossTheSlotsOfACluster() {
    RedisCluster cluster = RedisCluster.shared();
    IntStream.range(0, 21)
        .forEach(id -> cluster.nodes().get(0).command("SET", table + ":" + id, "{}"));

    deliver(
        RedisInvalidationSink.builder(cluster.url()).build(),
        IntStream.range(0, 20).mapToObj(id -> update(table, id)).toArray(TestChange[]::new));

    assertThat(cluster.rows(table)).containsOnlyKeys("20");
  }

  @Test
  void needsOnlyUnlinkOnItsKeys() {
    try (var own = RedisServer.start(Map.of())) {
      own.command("SET", "users:1", "cached");
      own.command("ACL", "SETUSER", "cache", "on", ">pw", "~users:*");
      Sink sink = RedisInvalidationSink.builder(own.url()).credentials("cache", "pw").build();
      failureOf(sink).hasMessageContaining("UNLINK");

      own.command("ACL", "SETUSER", "cache", "+unlink");
      deliver(sink, update("users", 1));

      assertThat(own.keys("")).isEmpty();
    }
  }

  private void cache(String... ids) {
    Stream.of(ids).forEach(id -> redis.command("SET", table + ":" + id, "{}"));
  }

  private Set<String> cached() {
    return redis.rows(table).keySet();
  }
}
