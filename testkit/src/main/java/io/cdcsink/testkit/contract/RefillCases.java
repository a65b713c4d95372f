package io.cdcsink.testkit.contract;

import static io.cdcsink.testkit.TestChange.delete;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** The contract's cases on a copy that lost its rows. */
abstract class RefillCases extends TruncateCases {
  @Test
  public void refillsAnEmptiedCopyFromTheSameLog() {
    TestChange[] log = {
      named(1, "a", 1), named(1, "a2", 2), named(2, "b", 3), delete(table, 2).at(4)
    };
    deliver(log);
    emptyTable(table);
    assertThat(readBack(table)).isEmpty();

    deliver(log);

    assertThat(column("name")).isEqualTo(Map.of("1", "a2"));
  }

  @Test
  public void isRefilledAloneAfterALossDuringAStop() {
    assumeTrue(newSink().marks() != null, "The sink keeps no marks");
    var source = MemorySource.of(history());
    CdcPipeline.from(source).to(newSink(), MemorySink.named("other")).run().block();
    loseTable(table);

    RunSummary refill =
        CdcPipeline.from(source.add(named(4, "d", 7)))
            .to(newSink(), MemorySink.named("other"))
            .run()
            .block();

    assertThat(column("name")).isEqualTo(Map.of("1", "a2", "3", "c", "4", "d"));
    assertThat(column("body")).containsEntry("1", "large");
    assertThat(requireNonNull(refill).sink("other").read()).isOne();
    assertThat(requireNonNull(CdcPipeline.from(source).to(newSink()).run().block()).records())
        .as("a whole copy is not filled again")
        .isZero();
  }

  @Test
  public void isRefilledAfterALossWhileItRuns() {
    assumeTrue(newSink().marks() != null, "The sink keeps no marks");
    var source = MemorySource.unbounded().add(history());
    try (RunningPipeline running = CdcPipeline.from(source).dedupe().to(newSink()).start()) {
      Flux.interval(Duration.ofMillis(20))
          .filter(tick -> source.committed() == history().length)
          .blockFirst(Duration.ofMinutes(1));
      loseTable(table);
      source.add(named(4, "d", 7), named(1, "a3", 8).with("body", TestChange.UNCHANGED)).end();
      running.completion().block();
    }

    assertThat(column("name")).isEqualTo(Map.of("1", "a3", "3", "c", "4", "d"));
    assertThat(column("body")).containsEntry("1", "large");
  }

  private TestChange[] history() {
    return new TestChange[] {
      named(1, "a", 1).with("body", "large"),
      named(2, "b", 2),
      named(3, "c", 3),
      named(1, "a2", 4).with("body", TestChange.UNCHANGED),
      delete(table, 2).at(5)
    };
  }
}
