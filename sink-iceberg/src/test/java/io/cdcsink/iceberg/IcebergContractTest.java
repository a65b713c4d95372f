package io.cdcsink.iceberg;

import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.contract.SinkContract;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract, on the current rows. Three cases differ, since a history keeps what a copy refuses.
 */
class IcebergContractTest extends SinkContract {
  @TempDir Path folder;

  private Histories histories() {
    return new Histories(folder);
  }

  @Override
  protected Sink newSink() {
    return histories().sink().commitInterval(Duration.ofMillis(200)).build();
  }

  @Override
  protected Map<String, Row> readBack(String table) {
    Map<String, Row> rows =
        new HashMap<>(Histories.byKey(histories().current(table), List.of("id")));
    rows.replaceAll(
        (id, row) ->
            row.get("amount") instanceof BigDecimal amount
                ? row.with("amount", amount.stripTrailingZeros())
                : row);
    return rows;
  }

  @Override
  protected void emptyTable(String table) {
    histories().table(table).newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
  }

  @Override
  protected void loseTable(String table) {
    histories().drop(table);
  }

  @Test
  @Override
  public void refusesALowerVersion() {
    histories().deliver(named(1, "new", 141));
    histories().deliver(named(1, "old", 133));

    assertThat(readBack("t").get("1").text("name")).isEqualTo("new");
    assertThat(histories().count("t")).isEqualTo(2);
  }

  /** The contract also sends one key twice at one position, which is a replay here. */
  @Test
  @Override
  public void ordersAChangeAndATruncateOfOneVersionByArrival() {
    TestChange[] log = {named(3, "before", 5), truncate("t").at(5), named(2, "after", 5)};
    histories().deliver(named(1, "before", 5));
    histories().deliver(log);
    histories().deliver(named(4, "after", 5));
    histories().deliver(log);

    assertThat(readBack("t")).containsOnlyKeys("2", "4");
  }

  @Test
  @Override
  public void aTruncateDoesNotRefuseAnotherTablesChanges() {
    histories().deliver(truncate("t").schema("other").at(5));

    assertThatThrownBy(() -> histories().deliver(named(1, "a", 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("would share the history t");
  }

  private static TestChange named(int id, String name, int version) {
    return update("t", id).at(version).with("name", name);
  }
}
