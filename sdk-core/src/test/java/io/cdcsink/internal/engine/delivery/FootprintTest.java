package io.cdcsink.internal.engine.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.format.Formats;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import org.junit.jupiter.api.Test;

class FootprintTest {
  private static final int LARGE = 100_000;

  private final SourceRecord record =
      SourceRecord.of(
          "docs",
          "{\"id\":7}",
          "{\"id\":7,\"tenant\":\"a\",\"body\":\"" + "x".repeat(LARGE) + "\"}");
  private final Change change = Formats.rows().decoder("docs", null).decode(record).get(0);

  @Test
  void aChangeCountsWithItsRecordOrWithWhatAMappingMadeOfIt() {
    Change grown = change.mapRows(row -> row.with("copy", row.get("body")));

    assertThat(Footprint.of(change, record.size())).isEqualTo(record.size());
    assertThat(Footprint.of(grown, record.size())).isGreaterThan(2 * LARGE);
  }

  @Test
  void aWitnessKeepsWhatFindsItsRowAndNoLargeValue() {
    for (Change large : List.of(change, change.mapRows(row -> Row.of(row.toMap())))) {
      Change witness = Footprint.withoutLargeValues(large, record.size());

      assertThat(witness.row().columns()).containsExactly("id", "tenant");
      assertThat(witness.id()).isEqualTo(change.id());
      assertThat(Footprint.of(witness, 0)).isLessThan(1_000);
    }
  }
}
