package io.cdcsink.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Header;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes a record of one line of a file. */
final class RecordLines {
  private RecordLines() {}

  static SourceRecord parse(byte[] line, long number, String defaultTopic) {
    try {
      JsonSlice json = JsonSlice.parse(line);
      String topic = json.text("topic");
      if (topic != null && json.has("value")) {
        return new SourceRecord(
            topic, number, bytes(json.get("key")), bytes(json.get("value")), headers(json));
      }
    } catch (BadChangeException notJson) {
      // The line is passed on unchanged: the format says what is wrong, and the dead letter holds
      // the line.
    }
    return new SourceRecord(defaultTopic, number, null, line, List.of());
  }

  private static List<Header> headers(JsonSlice record) {
    JsonSlice headers = record.get("headers");
    if (headers == null || !headers.isObject()) {
      return List.of();
    }
    return IntStream.range(0, headers.size())
        .mapToObj(i -> new Header(headers.name(i), bytes(headers.value(i))))
        .toList();
  }

  /** Serialized text, or the JSON itself where a person wrote it in place. */
  private static byte @Nullable [] bytes(@Nullable JsonSlice value) {
    return value == null || value.isNull() ? null : value.text().getBytes(UTF_8);
  }
}
