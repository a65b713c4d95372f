package io.cdcsink.internal.engine.progress;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.Partition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The test by which {@code caughtUp()} decides that a partition has reached its end. */
class LedgerEndTest {
  private static Ledger ledgerOf(Partition partition) {
    return new Ledger(
        new Start(partition, null, Map.of(), -1),
        Set.of("sink"),
        new Revision(Map.of(), Map.of()),
        Instant.EPOCH);
  }

  @Test
  void aPartitionThatCannotBeReplayedMustBeReadToItsEnd() {
    Ledger ledger = ledgerOf(new Partition("log", "", null));
    assertThat(ledger.hasFinished(0)).isTrue();
    assertThat(ledger.hasFinished(5)).isFalse();

    ledger.open(List.of(), 0, Instant.EPOCH).seal(Position.at(5), Map.of());

    assertThat(ledger.hasFinished(5)).isTrue();
    assertThat(ledger.hasFinished(6)).isFalse();
  }

  @Test
  void recordsThatHaveExpiredAreNotWaitedFor() {
    Ledger ledger = ledgerOf(new Partition("log", "", null, 5));

    assertThat(ledger.hasFinished(5)).isTrue();
    assertThat(ledger.hasFinished(6)).isFalse();
  }
}
