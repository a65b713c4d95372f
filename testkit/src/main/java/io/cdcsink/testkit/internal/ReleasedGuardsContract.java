package io.cdcsink.testkit.internal;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A copy that a release left goes on guarding its rows. The copy has the tables "lines", with the
 * key (shop text, id int), and "carts", with the key (id int). Each also has a number, n.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ReleasedGuardsContract {
  private static final String SHOP = "a:b\\é";

  /** The sample's file name. */
  protected abstract String name();

  protected abstract Sink sink();

  /** Leaves the destination as a new user has it. */
  protected abstract void empty();

  protected abstract String dump();

  /** Replaces the destination's contents. */
  protected abstract void load(Released sample);

  /** As {@link #load}, with {@link Released#NEWER} for each format number. */
  protected abstract void loadAsNewer(Released sample);

  protected abstract Collection<Row> rows(String table);

  List<Released> samples() throws Exception {
    return Released.samples(
        name(),
        () -> {
          empty();
          deliver(line(1, 141), line(2, 142), cart(1, 100));
          deliver(keyed(delete("lines", 2), 2).at(150), truncate("carts").at(200), cart(2, 210));
          return dump();
        });
  }

  @ParameterizedTest
  @MethodSource("samples")
  void olderChangesAreRefusedAndNewerOnesApplied(Released sample) {
    load(sample);

    assertThat(
            deliver(line(1, 133), line(2, 149), cart(1, 100), cart(3, 199), cart(2, 209)).stale())
        .isEqualTo(5);
    assertThat(numbers("lines")).containsExactly("141");
    assertThat(numbers("carts")).containsExactly("210");

    TestChange late = line(1, 7).sourceTime(Instant.parse("2030-01-01T00:00:00Z"));
    assertThatThrownBy(() -> deliver(late))
        .as("a log that started over")
        .hasMessageContaining("epoch");

    deliver(line(1, 141).with("n", 1), line(2, 151), cart(3, 201));
    assertThat(numbers("lines")).containsExactly("1", "151");
    assertThat(numbers("carts")).containsExactly("201", "210");
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aTruncateFindsItsTablesRows(Released sample) {
    load(sample);

    deliver(truncate("lines").at(300), truncate("carts").at(205));

    assertThat(numbers("lines")).isEmpty();
    assertThat(numbers("carts")).containsExactly("210");
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aNewerGuardTombstoneOrFloorIsRefusedByName(Released sample) {
    loadAsNewer(sample);

    for (TestChange change :
        List.of(
            line(1, 300),
            line(2, 300),
            cart(3, 300),
            truncate("carts").at(300),
            truncate("lines").at(300))) {
      Released.assertRefusedAsNewer(() -> deliver(change));
    }
    assertThat(numbers("lines")).containsExactly("141");
    assertThat(numbers("carts")).containsExactly("210");
  }

  private static TestChange line(int id, long version) {
    return keyed(update("lines", id), id).at(version).with("n", version);
  }

  private static TestChange keyed(TestChange change, int id) {
    return change.key(Row.empty().with("shop", SHOP).with("id", id));
  }

  private static TestChange cart(int id, long version) {
    return update("carts", id).at(version).with("n", version);
  }

  private SinkSummary deliver(TestChange... changes) {
    Sink sink = sink();
    return requireNonNull(CdcPipeline.from(MemorySource.of(changes)).to(sink).run().block())
        .sink(sink.name());
  }

  private List<String> numbers(String table) {
    return rows(table).stream().map(row -> String.valueOf(row.get("n"))).sorted().toList();
  }
}
