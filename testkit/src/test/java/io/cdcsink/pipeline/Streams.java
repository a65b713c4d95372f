package io.cdcsink.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.CdcPipeline;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import java.util.List;
import java.util.function.UnaryOperator;

/** Short streams of the table items, in JSON that has ' in place of ". */
final class Streams {
  private Streams() {}

  static SourceRecord record(String key, String value) {
    return SourceRecord.of(
        "items",
        key == null ? null : key.replace('\'', '"'),
        value == null ? null : value.replace('\'', '"'));
  }

  static MemorySink run(UnaryOperator<CdcPipeline.Builder> settings, SourceRecord... records) {
    MemorySink sink = MemorySink.create();
    settings
        .apply(Pipelines.from(MemorySource.of(List.of(records))))
        .dedupe()
        .to(sink)
        .run()
        .block();
    return sink;
  }

  static List<String> rows(MemorySink sink) {
    return sink.rows("items").values().stream()
        .map(row -> new String(row.toJson(), UTF_8).replace('"', '\''))
        .sorted()
        .toList();
  }
}
