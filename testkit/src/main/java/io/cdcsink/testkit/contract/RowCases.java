package io.cdcsink.testkit.contract;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The contract's cases on values and partial changes. */
abstract class RowCases extends SinkFixture {
  @Test
  public void insertsUpdatesAndDeletes() {
    deliver(named(1, "a", 1), named(2, "b", 2), named(3, "c", 3));
    deliver(named(1, "a2", 4), delete(table, 2).at(5));

    assertThat(column("name")).isEqualTo(Map.of("1", "a2", "3", "c"));
  }

  @Test
  public void keepsEveryDigitAndCharacter() {
    String text = "q\"x 'y' \\ \n\t{}:; -- Zoë 🎉";
    var amount = new BigDecimal("12345678901234567890.123456789");
    deliver(named(9007199254740993L, text, 1).with("amount", amount).with("body", "b"));
    deliver(
        named(9007199254740993L, text, 2)
            .with("amount", amount)
            .with("body", TestChange.UNCHANGED));

    assertThat(column("name")).isEqualTo(Map.of("9007199254740993", text));
    assertThat(column("amount").values()).containsExactly(amount.toPlainString());
  }

  @Test
  public void clearsAColumnThatBecomesNull() {
    deliver(named(1, "a", 1).with("body", "text"));
    deliver(named(1, "a", 2).with("body", null));

    assertThat(column("body")).isEqualTo(Map.of("1", "null"));
  }

  @Test
  public void keepsTheColumnsThatAPartialChangeLeavesAlone() {
    deliver(insert(table, 1).at(1).with("name", "a").with("body", "large"));
    deliver(
        named(1, "a2", 2).with("body", TestChange.UNCHANGED),
        insert(table, 2).at(3).with("name", "b").with("body", "large too"),
        named(2, "b2", 4).with("body", TestChange.UNCHANGED));

    assertThat(column("name")).isEqualTo(Map.of("1", "a2", "2", "b2"));
    assertThat(column("body")).isEqualTo(Map.of("1", "large", "2", "large too"));
  }

  @Test
  public void rejectsAPartialChangeWithNoRowToMergeInto() {
    var deadLetters = new MemoryDeadLetters();
    var source =
        MemorySource.of(named(1, "a", 2).with("body", TestChange.UNCHANGED), named(2, "b", 3));
    CdcPipeline.from(source).deadLetters(deadLetters).to(newSink()).run().block();
    assertThat(deadLetters.letters())
        .singleElement()
        .extracting(DeadLetter::reason)
        .asString()
        .contains("partial");
    assertThat(column("name")).isEqualTo(Map.of("2", "b"));

    deliver(named(1, "whole, and older than the rejected one", 1));

    assertThat(readBack(table)).containsKey("1");
  }

  /** Debezium's ByLogicalTableRouter adds a field to each key, which no row has. */
  @Test
  public void writesARoutedTablesRowsUnderTheirOwnKeys() {
    List<SourceRecord> routed =
        Stream.of(named(1, "a", 1), named(2, "b", 2), TestChange.delete(table, 2).at(3))
            .map(
                change -> {
                  Row key =
                      change
                          .toChange()
                          .key()
                          .columns()
                          .with("__dbz__physicalTableIdentifier", "test.public." + table);
                  return new SourceRecord(
                      "all_shards", 0, key.toJson(), change.toRecord().value(), List.of());
                })
            .toList();
    CdcPipeline.from(MemorySource.of(routed)).to(newSink()).run().block();

    assertThat(column("name")).isEqualTo(Map.of("1", "a"));
  }
}
