package io.cdcsink.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.format.VersionSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.internal.WrongRow;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FlattenedCapturesTest {
  /** The source fields in the add.fields that docs/formats.md gives. */
  private static final List<String> ADVISED =
      List.of("schema", "table", "lsn", "sequence", "snapshot", "ts_ms");

  private static List<WrongRow> wrongRows(
      Capture capture, Format format, List<SourceRecord> records) {
    MemorySink sink = MemorySink.create();
    capture
        .declareTypes(CdcPipeline.from(MemorySource.of(records)))
        .format(format)
        .dedupe()
        .to(sink)
        .run()
        .block();
    return capture.wrongRows(sink::rows);
  }

  @Test
  void withTheLsnAndItsCommitTimeNoRowIsLostEvenToLateCopies() {
    Capture capture = Capture.named("pg-flattened");

    assertThat(wrongRows(capture, Formats.auto(), capture.records())).isEmpty();
    assertThat(wrongRows(capture, Formats.auto(), Redelivery.of(capture.records(), 1))).isEmpty();
  }

  @Test
  void byOffsetNoneIs() {
    Capture capture = Capture.named("pg-flattened");

    assertThat(
            wrongRows(
                capture, Formats.auto().versionFrom(VersionSource.offset()), capture.records()))
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("io.cdcsink.pipeline.CapturesTest#captures")
  void withTheAdvisedFieldsEveryOrderingTrapIsPassed(String name) {
    Capture capture = Capture.named(name);
    List<SourceRecord> flattened =
        capture.records().stream().map(FlattenedCapturesTest::flatten).toList();

    assertThat(wrongRows(capture, Formats.auto(), Redelivery.of(flattened, 1))).isEmpty();
  }

  /** As ExtractNewRecordState does in the mode rewrite-with-tombstone. */
  private static SourceRecord flatten(SourceRecord record) {
    Row event =
        record.value() == null ? Row.empty() : Row.fromJson(new String(record.value(), UTF_8));
    if (!event.has("op")) {
      return record;
    }
    boolean deleted = event.text("op").equals("d");
    Row row =
        Row.fromJson(event.text(deleted ? "before" : "after"))
            .with("__deleted", String.valueOf(deleted))
            .with("__op", event.get("op"))
            .with("__ts_ms", event.get("ts_ms"));
    for (String field : ADVISED) {
      row = row.with("__source_" + field, ((Map<?, ?>) event.get("source")).get(field));
    }
    return new SourceRecord(record.topic(), 0, record.key(), row.toJson(), record.headers());
  }
}
