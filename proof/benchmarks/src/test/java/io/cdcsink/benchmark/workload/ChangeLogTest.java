package io.cdcsink.benchmark.workload;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.change.Change;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Formats;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The benchmark's check must pass a right copy and catch a wrong one. */
class ChangeLogTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheNewestVersionOfEachKeyIsRight(boolean schemas) throws IOException {
    var log = new ChangeLog(Workload.staleReplay().withSchemas(schemas));
    Decoder decoder = Formats.auto().decoder("orders", null);
    Map<String, Change> newest = new HashMap<>();
    Map<String, Change> lastToArrive = new HashMap<>();
    for (int place = 0; place < log.workload().changes(); place++) {
      Change change = decoder.decode(log.record(place)).get(0);
      lastToArrive.put(change.key().id(), change);
      newest.merge(
          change.key().id(), change, (a, b) -> a.version().compareTo(b.version()) > 0 ? a : b);
    }

    assertThat(wrongRows(log, newest)).isZero();
    assertThat(wrongRows(log, lastToArrive)).isPositive();
    assertThat(wrongRows(log, Map.of()))
        .isEqualTo(newest.values().stream().filter(change -> change.after() != null).count());
  }

  @Test
  void updatesChangeEachKeyThreeTimesAndRarelyWithinOneBatch() {
    var log = new ChangeLog(Workload.of(KeyPattern.UPDATES, 300_000));

    Map<Integer, Long> changesByKey =
        IntStream.range(0, 300_000).boxed().collect(groupingBy(log::keyAt, counting()));

    assertThat(changesByKey.size()).isEqualTo(100_000);
    assertThat(changesByKey.values().stream().distinct()).containsExactly(3L);
    assertThat(IntStream.range(0, 2_000).map(log::keyAt).distinct().count()).isGreaterThan(1_950);
  }

  private static long wrongRows(ChangeLog log, Map<String, Change> copy) throws IOException {
    var json = new ObjectMapper();
    long wrong = 0;
    for (int key = 0; key < log.workload().keys(); key++) {
      Change change = copy.get(String.valueOf(key));
      JsonNode row =
          change == null || change.after() == null ? null : json.readTree(change.after().toJson());
      wrong += log.isRight(key, row) ? 0 : 1;
    }
    return wrong;
  }
}
