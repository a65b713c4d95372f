package io.cdcsink.internal.engine.progress;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.internal.marks.TestMarks;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.Partition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerMarksTest {
  private static final Position DURING = new Position(7, "during the snapshot");
  private static final Position AFTER = new Position(7, "after the snapshot");

  /** A source that went on from such a checkpoint would be sent back to the slower sink's mark. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void theCheckpointPassesNoMarkThatSharesItsOffset(int faster) {
    Map<Integer, PartitionMark> marks = Map.of(0, TestMarks.at(DURING), 1, TestMarks.at(DURING));
    var ledger =
        new Ledger(
            new Start(new Partition("log", "", null), null, marks, -1),
            Set.of("a", "b"),
            new Revision(Map.of(), Map.of()),
            Instant.EPOCH);
    ledger.open(List.of(), 0, Instant.EPOCH).seal(AFTER, Map.of());

    TestMarks.move(marks.get(faster), AFTER);
    assertThat(Ledger.uncommitted(List.of(ledger)).get("log").position()).isEqualTo(DURING);

    TestMarks.move(marks.get(1 - faster), AFTER);
    assertThat(Ledger.uncommitted(List.of(ledger)).get("log").position()).isEqualTo(AFTER);
  }
}
