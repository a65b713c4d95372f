package io.cdcsink.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.internal.SoftDeleteContract;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class SoftDeletesTest extends SoftDeleteContract {
  private final MemorySink sink = MemorySink.create();

  @Override
  protected Sink newSink() {
    return sink;
  }

  @Override
  protected Map<String, Row> readBack() {
    return sink.rows(table);
  }

  @Override
  protected int seeds() {
    return 100;
  }

  @Test
  void refusesASourceColumnOfTheSameNameUnlessThatIsRenamed() {
    TestChange namesake = row(1, "a", 1).with("deleted_at", "theirs");

    assertThatThrownBy(() -> deliver(namesake))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("has a column deleted_at of its own");
    deliver(branch().map(Mappings.rename(Map.of("deleted_at", "own"))), namesake, deleted(1, 2));
    assertThat(rows()).isEqualTo(Map.of("1", "a body 2"));
  }

  @Test
  void otherTablesLoseTheirRows() {
    deliver(
        row(1, "a", 1),
        TestChange.insert("plain", 1),
        TestChange.insert("plain", 2),
        TestChange.delete("plain", 1).at(2));

    assertThat(sink.rows("plain")).isEqualTo(Map.of("2", Row.of(Map.of("id", 2))));
  }

  @Test
  void aDeleteIsNotLookedUp() {
    deliver(
        branch()
            .enrich(
                1, change -> Mono.just(Row.of(Map.of("body", "of-" + change.row().text("name"))))),
        row(1, "a", 1),
        deleted(1, 2));

    assertThat(rows()).isEqualTo(Map.of("1", "a of-a 2"));
  }

  @Test
  void turningItOnOrOffIsAChangedPipeline() {
    for (boolean firstOn : new boolean[] {true, false}) {
      var checkpoints = new MemoryCheckpoints();
      CdcPipeline.Builder pipeline =
          CdcPipeline.from(MemorySource.of(row(1, "a", 1))).checkpoints(checkpoints);
      pipeline.to(firstOn ? branch() : Branch.to(sink)).run().block();

      assertThatThrownBy(() -> pipeline.to(firstOn ? Branch.to(sink) : branch()).run().block())
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("softDelete");
    }
  }

  @Test
  void aSinkOfEveryChangeKeepsNoRows() {
    Branch audit = Branch.to(Sink.ofEveryChange("audit", batch -> Mono.empty()));

    assertThatThrownBy(() -> audit.softDelete(table, "deleted_at"))
        .hasMessageContaining("audit takes every change");
  }
}
