package io.cdcsink.testkit.contract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The contract can fail: here, on a sink that applies changes as they arrive. */
class SinkContractTest {
  private static final class ArrivalOrder extends SinkContract {
    private final Map<String, Row> rows = new ConcurrentHashMap<>();

    @Override
    protected Sink newSink() {
      return Sink.blocking(
          "arrival-order",
          batch ->
              batch
                  .changes()
                  .forEach(change -> rows.compute(change.key().id(), (id, old) -> change.after())));
    }

    @Override
    protected Map<String, Row> readBack(String table) {
      return rows;
    }

    @Override
    protected void emptyTable(String table) {
      rows.clear();
    }
  }

  private final SinkContract contract = new ArrivalOrder();

  @BeforeEach
  void useNewTable() {
    contract.useNewTable();
  }

  @Test
  void itPassesWhileChangesComeInOrder() {
    contract.insertsUpdatesAndDeletes();
  }

  @Test
  void itFailsForARolledBackRow() {
    assertThatThrownBy(contract::refusesALowerVersion)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("\"1\"=\"old\"");
  }

  @Test
  void itFailsForADeletedRowThatCameBack() {
    assertThatThrownBy(contract::keepsADeletedRowDeleted)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("Expecting empty");
  }

  @Test
  void itFailsForARowThatAnOldDeleteRemoved() {
    assertThatThrownBy(contract::refusesALowerDelete)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("\"1\"=\"new\"");
  }
}
