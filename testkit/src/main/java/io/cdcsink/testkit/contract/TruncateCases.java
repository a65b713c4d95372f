package io.cdcsink.testkit.contract;

import static io.cdcsink.testkit.TestChange.truncate;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.testkit.MemorySource;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The contract's cases on truncates. */
abstract class TruncateCases extends VersionCases {
  @Test
  public void truncatesOnlyWhatIsOlder() {
    deliver(named(1, "older", 1), named(2, "newer", 6));
    deliver(truncate(table).at(5));
    deliver(
        named(1, "older", 1),
        named(3, "late", 4),
        named(4, "new", 7),
        truncate(table).at(5),
        truncate(table).at(2));
    deliver(named(5, "late", 4));

    assertThat(column("name")).isEqualTo(Map.of("2", "newer", "4", "new"));
  }

  @Test
  public void ordersAChangeAndATruncateOfOneVersionByArrival() {
    deliver(named(1, "before", 5), named(2, "before", 5));
    deliver(named(3, "before", 5), truncate(table).at(5), named(2, "after", 5));
    deliver(named(4, "after", 5));

    assertThat(column("name")).isEqualTo(Map.of("2", "after", "4", "after"));
  }

  /** The namesake lands on the same default target. Stopping the run is a right answer too. */
  @Test
  public void aTruncateSparesAnotherTablesRows() {
    deliver(named(1, "a", 1));

    CdcPipeline.from(MemorySource.of(truncate(table).schema("other").at(5)))
        .to(newSink())
        .run()
        .onErrorComplete(SetupException.class)
        .block();
    deliver(named(2, "b", 2));

    assertThat(column("name")).isEqualTo(Map.of("1", "a", "2", "b"));
  }

  @Test
  public void aTruncateDoesNotRefuseAnotherTablesChanges() {
    deliver(truncate(table).schema("other").at(5));
    deliver(named(1, "a", 1));

    assertThat(column("name")).isEqualTo(Map.of("1", "a"));
  }
}
