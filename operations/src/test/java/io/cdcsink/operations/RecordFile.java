package io.cdcsink.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A log in a file, which can grow. */
record RecordFile(Path path) {
  RecordFile add(TestChange... changes) {
    return add(Stream.of(changes).map(TestChange::toRecord).toList());
  }

  RecordFile add(List<SourceRecord> records) {
    try {
      Files.write(path, records.stream().map(RecordFile::line).toList(), CREATE, APPEND);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String line(SourceRecord record) {
    return Json.of(
            Row.empty()
                .with("topic", record.topic())
                .with("key", text(record.key()))
                .with("value", text(record.value()))
                .toMap())
        .text();
  }

  private static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  CdcPipeline.Builder pipeline() {
    return CdcPipeline.from(FileSource.of(path));
  }
}
