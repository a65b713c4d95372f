package io.cdcsink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Delivery;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.internal.WrongRow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CapturesTest extends DatabaseTest {
  /** What Debezium loses: numeric NaN and infinities, an interval's months, the zone of timetz. */
  private static final List<String> LOST =
      Stream.of(
              "numbers.%4.free",
              "numbers.%4.price",
              "numbers.%5.free",
              "numbers.%6.free",
              "times.%2.iv",
              "times.%1.ttz",
              "times.%3.ttz")
          .flatMap(cell -> Stream.of(cell.replace("%", ""), cell.replace("%", "10")))
          .toList();

  static List<String> ordering() {
    return Capture.ORDERING;
  }

  @ParameterizedTest
  @MethodSource("ordering")
  void redeliveredIntoTheSameTypesItEndsEqualInEveryCell(String name) {
    Capture capture = Capture.named(name);
    db.execute(capture.schemaSql());

    // Small batches, so that the guards decide and not the engine's compaction.
    CdcPipeline.from(MemorySource.of(Redelivery.of(capture.records(), 1)))
        .filter(change -> !change.table().name().equals("dbz_signal"))
        .delivery(Delivery.defaults().withBuffer(200, 1 << 20))
        .to(sink().sameTypesAsSource().build())
        .run()
        .block();

    assertThat(wrongCells(capture)).isEmpty();
  }

  @Test
  void everyTypeLandsAsItWas() {
    Capture capture = Capture.named("pg-types-nulls-kept");
    db.execute(capture.schemaSql());

    CdcPipeline.from(FileSource.of(capture.file()))
        .to(sink().newColumns(NewColumns.IGNORE).build())
        .run()
        .block();

    assertThat(wrongCells(capture)).containsExactlyInAnyOrderElementsOf(LOST);
  }

  @Test
  void everyTypeLandsAsItWasWithoutSchemasToo() {
    Capture capture = Capture.named("pg-types-nulls-kept");
    db.execute(capture.schemaSql());
    // That table's decimal changes its scale midway, which only a schema can tell.
    List<SourceRecord> records =
        capture.records().stream()
            .map(record -> record.topic().endsWith("evolving") ? record : withoutSchemas(record))
            .toList();

    CdcPipeline.from(MemorySource.of(records))
        .to(sink().sameTypesAsSource().newColumns(NewColumns.IGNORE).build())
        .run()
        .block();

    assertThat(wrongCells(capture)).containsExactlyInAnyOrderElementsOf(LOST);
  }

  @Test
  void theDefaultConverterAlsoLosesNullsInColumnsWithDefaults() {
    Capture capture = Capture.named("pg-types");
    db.execute(capture.schemaSql());

    CdcPipeline.from(FileSource.of(capture.file()))
        .to(sink().newColumns(NewColumns.IGNORE).build())
        .run()
        .block();

    assertThat(wrongCells(capture))
        .filteredOn(cell -> !cell.matches("defaults\\.((2|102)\\..*|103\\.(qty|status))"))
        .containsExactlyInAnyOrderElementsOf(LOST);
  }

  @Test
  void tablesAreCreatedAndWidenedFromSchemas() {
    Capture capture = Capture.named("pg-types-nulls-kept");

    CdcPipeline.from(FileSource.of(capture.file()))
        .delivery(Delivery.defaults().withBatch(5, 1 << 20))
        .to(sink().createTables().newColumns(NewColumns.ADD).build())
        .run()
        .block();

    // Connect has no money type, so that column is a plain decimal.
    assertThat(wrongCells(capture))
        .filteredOn(cell -> !cell.endsWith(".cash"))
        .containsExactlyInAnyOrderElementsOf(LOST);
    assertThat(value("SELECT cash FROM numbers WHERE id = 1")).isEqualTo("12.34");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-toast", "pg-toast-schemas"})
  void placeholdersMergeAndTruncatesApply(String name) {
    Capture capture = Capture.named(name);
    db.execute(capture.schemaSql());

    from(FileSource.of(capture.file()))
        .filter(change -> capture.keys().containsKey(change.table().name()))
        .to(sink().sameTypesAsSource().build())
        .run()
        .block();

    // Article 3 became 30, and the stream does not carry its large columns over.
    assertThat(wrongCells(capture)).containsExactly("articles.30");
    assertThat(reasons()).isNotEmpty().allMatch(reason -> reason.contains("partial"));
  }

  private static SourceRecord withoutSchemas(SourceRecord record) {
    return new SourceRecord(
        record.topic(), 0, payload(record.key()), payload(record.value()), record.headers());
  }

  private static byte[] payload(byte[] json) {
    return json == null
        ? null
        : Json.of(Row.fromJson(new String(json, UTF_8)).get("payload")).text().getBytes(UTF_8);
  }

  /** As "table.id.column", or "table.id" for a row that is missing or should be. */
  private static List<String> wrongCells(Capture capture) {
    List<String> cells = new ArrayList<>();
    for (WrongRow wrong : capture.wrongRows(table -> db.rows(table, capture.keys().get(table)))) {
      String row = wrong.table() + "." + wrong.id();
      if (wrong.expected() == null || wrong.actual() == null) {
        cells.add(row);
      }
      wrong.wrongColumns().forEach(column -> cells.add(row + "." + column));
    }
    return cells;
  }
}
