package io.cdcsink.deadletter;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.internal.json.JsonText;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A change that could not be applied, with all that is needed to send it again.
 *
 * @param sink the one that failed; null if the record failed before the sinks, and so for them all
 * @param reason holds no row contents
 * @param detail what a server or function said, which may quote the row
 * @param change null if the record could not be decoded
 * @param records the originals; several if partial changes were merged
 */
public record DeadLetter(
    Instant time,
    String pipeline,
    @Nullable String sink,
    String reason,
    @Nullable String detail,
    int attempts,
    @Nullable Change change,
    List<Original> records) {
  /** The header that marks a dead letter on a topic. Its value is the format number. */
  public static final String HEADER = "cdcsink.dead-letter";

  /** The number of the stored form. */
  public static final int FORMAT = 1;

  /** A record and the partition that it came from. */
  public record Original(String partition, SourceRecord record) {}

  /** The stored form: one line of JSON. Bytes that are not UTF-8 are {@code {"base64": ...}}. */
  public String toJson() {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("format", FORMAT);
    json.put("time", time);
    json.put("pipeline", pipeline);
    json.put("sink", sink);
    json.put("reason", reason);
    json.put("detail", detail);
    json.put("attempts", attempts);
    if (change != null) {
      json.put("table", change.table());
      json.put("key", change.key().isNone() ? null : change.key().id());
      json.put("operation", change.operation().name().toLowerCase(Locale.ROOT));
      json.put("version", change.version().encode());
      json.put("sourceTime", change.sourceTime());
    }
    json.put("records", records.stream().map(DeadLetter::toJson).toList());
    return Json.of(json).text();
  }

  private static Map<String, @Nullable Object> toJson(Original original) {
    SourceRecord record = original.record;
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("partition", original.partition);
    json.put("offset", record.offset());
    json.put("topic", record.topic());
    json.put("key", toJson(record.key()));
    json.put("value", toJson(record.value()));
    // A list of pairs, since a name can repeat.
    json.put(
        "headers",
        record.headers().stream().map(h -> Arrays.asList(h.name(), toJson(h.value()))).toList());
    return json;
  }

  private static @Nullable Object toJson(byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    String text = JsonText.utf8(bytes);
    return text != null ? text : Map.of("base64", bytes);
  }

  /** Leaves out the detail and the records, to keep row contents out of logs. */
  @Override
  public String toString() {
    return "DeadLetter[" + reason + "]";
  }
}
