package io.cdcsink.internal.engine.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.sink.Guard;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RecentGuardsTest {
  private static final Table ORDERS = Table.named("orders");
  private static final Version FIRST = Version.of("pg", 0);

  private final RecentGuards recent = new RecentGuards();

  @Test
  void givesEachKeysLastGuardToEveryChangeThatIsNotNewer() {
    var random = new Random(1);
    Map<RowId, Guard> last = new HashMap<>();
    for (int i = 1; i <= 20_000; i++) {
      // "Aa" and "BB" have one hash code.
      String key = (random.nextBoolean() ? "Aa" : "BB") + "\ud800é" + random.nextInt(1_000);
      var id = new RowId(random.nextBoolean() ? ORDERS : Table.named("users"), key);
      Instant time = random.nextBoolean() ? null : Instant.ofEpochSecond(-i, i);
      var guard = new Guard(Version.of("pg", i, -1).inEpoch(2), time, random.nextBoolean());
      recent.put(id, guard);
      last.put(id, guard);
    }

    last.forEach(
        (id, guard) -> {
          assertThat(recent.get(id, FIRST)).isEqualTo(guard);
          assertThat(recent.get(id, guard.version())).isEqualTo(guard);
        });
    assertThat(recent.get(order("other"), FIRST)).isNull();
  }

  @Test
  void aGuardOfAnotherSchemeIsNeverPassedOver() {
    var other = new Guard(Version.of("mysql", 1), null, false);
    recent.put(order(1), guard(1));
    recent.put(order(2), other);
    recent.put(order(3), guard(2));

    assertThat(recent.get(order(2), Version.of("pg", 9))).isEqualTo(other);
  }

  @Test
  void forgetsTheOldestWritesAndKeepsTheLastHundredAndFiftyThousand() {
    for (int i = 1; i <= 700_000; i++) {
      recent.put(order(i), guard(i));
      if (i > 150_000 && i % 1_000 == 0) {
        assertThat(recent.get(order(i - 150_000), FIRST)).isEqualTo(guard(i - 150_000));
      }
    }

    assertThat(recent.get(order(300_000), FIRST)).isNull();
  }

  @Test
  void takesAKeyThatIsLargerThanItsFirstBlock() {
    RowId large = order("k".repeat(100_000));
    recent.put(large, guard(1));

    assertThat(recent.get(large, FIRST)).isEqualTo(guard(1));
  }

  private static RowId order(Object id) {
    return new RowId(ORDERS, id.toString());
  }

  private static Guard guard(long lsn) {
    return new Guard(Version.of("pg", lsn, lsn), Instant.EPOCH, false);
  }
}
