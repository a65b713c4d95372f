package io.cdcsink.redis;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Two instances write the same keys at once, each in an order of its own. */
class RacesTest {
  private static final int KEYS = 250;
  private static final int VERSIONS = 12;
  private static final int TRUNCATED_AT = 9;

  private final String table = Runs.newTable();

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void theHighestVersionWins(boolean onCluster, boolean asExpiringHash) {
    var builder =
        RedisSink.builder(onCluster ? RedisCluster.shared().url() : RedisServer.shared().url());
    if (asExpiringHash) {
      builder.asHash().ttl(Duration.ofHours(1));
    }
    Sink one = builder.build();
    Sink other = builder.build();
    Mono.when(one.open(), other.open()).block();

    Flux<Outcome> outcomes = Flux.merge(writeShuffled(one, 1), writeShuffled(other, 2));
    Mono.when(
            outcomes.doOnNext(outcome -> assertThat(outcome).isNotInstanceOf(Outcome.Failed.class)),
            other.truncate(truncate(table).at(TRUNCATED_AT).toChange()))
        .block();
    Mono.when(one.close(), other.close()).block();

    Map<String, String> expected = new HashMap<>();
    for (int id = 0; id < KEYS; id++) {
      if (lastVersion(id) > TRUNCATED_AT && !isDelete(id, lastVersion(id))) {
        expected.put(String.valueOf(id), String.valueOf(lastVersion(id)));
      }
    }
    Map<String, Row> rows =
        onCluster ? RedisCluster.shared().rows(table) : RedisServer.shared().rows(table);
    assertThat(rows.keySet()).isEqualTo(expected.keySet());
    rows.forEach((id, row) -> assertThat(row.text("v")).isEqualTo(expected.get(id)));
  }

  private Flux<Outcome> writeShuffled(Sink sink, long seed) {
    List<Integer> versions = new ArrayList<>(IntStream.rangeClosed(1, VERSIONS).boxed().toList());
    Collections.shuffle(versions, new Random(seed));
    return Flux.fromIterable(versions.stream().map(this::batch).toList())
        .concatMap(sink::write)
        .concatMapIterable(outcomes -> outcomes);
  }

  private Batch batch(int round) {
    return new Batch(
        IntStream.range(0, KEYS)
            .mapToObj(id -> change(id, Math.min(round, lastVersion(id))))
            .toList());
  }

  private Change change(int id, int version) {
    return (isDelete(id, version) ? delete(table, id) : update(table, id).with("v", version))
        .at(version)
        .toChange();
  }

  private static int lastVersion(int id) {
    return id % 3 == 0 ? TRUNCATED_AT - 1 : VERSIONS;
  }

  private static boolean isDelete(int id, int version) {
    return (id + version) % 5 == 0;
  }
}
