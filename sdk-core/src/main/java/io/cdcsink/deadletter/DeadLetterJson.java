package io.cdcsink.deadletter;

import static io.cdcsink.internal.json.StoredJson.member;
import static io.cdcsink.internal.json.StoredJson.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Json;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.JsonText;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.source.Origin;
import io.cdcsink.source.SourceRecord;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stored form of a dead letter. */
final class DeadLetterJson {
  private DeadLetterJson() {}

  static String write(DeadLetter letter) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("format", StoredJson.DEAD_LETTER_FORMAT);
    json.put("time", letter.time());
    json.put("pipeline", letter.pipeline());
    json.put("sink", letter.sink());
    json.put("reason", letter.reason());
    json.put("detail", letter.detail());
    json.put("attempts", letter.attempts());
    Change change = letter.change();
    if (change != null) {
      json.put("table", change.table());
      json.put("key", change.key().isNone() ? null : change.key().id());
      // Pairs, since their order matters.
      json.put(
          "keyColumns",
          change.key().columns().toMap().entrySet().stream()
              .map(c -> Arrays.asList(c.getKey(), c.getValue()))
              .toList());
      json.put("operation", change.operation().name().toLowerCase(Locale.ROOT));
      json.put("version", change.version().encode());
      json.put("sourceTime", change.sourceTime());
    }
    json.put("records", letter.records().stream().map(DeadLetterJson::write).toList());
    return Json.of(json).text();
  }

  private static Map<String, @Nullable Object> write(DeadLetter.Original original) {
    SourceRecord record = original.record();
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("partition", original.partition());
    json.put("offset", record.offset());
    json.put("topic", record.topic());
    if (record.origin() != null) {
      json.put("origin", record.origin());
    }
    json.put("key", write(record.key()));
    json.put("value", write(record.value()));
    // Pairs, since a name can repeat.
    json.put(
        "headers",
        record.headers().stream().map(h -> Arrays.asList(h.name(), write(h.value()))).toList());
    return json;
  }

  private static @Nullable Object write(byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    String text = JsonText.utf8(bytes);
    return text != null ? text : Map.of("base64", bytes);
  }

  @SuppressWarnings("UnusedException") // the cause may quote the row
  static DeadLetter read(String text) {
    try {
      JsonSlice json = StoredJson.parse(text, StoredJson.DEAD_LETTER_FORMAT, "A dead letter");
      List<DeadLetter.Original> records =
          member(json, "records").values().stream().map(DeadLetterJson::original).toList();
      if (records.isEmpty()) {
        throw new IllegalArgumentException();
      }
      return new DeadLetter(
          Instant.parse(text(json, "time")),
          text(json, "pipeline"),
          json.text("sink"),
          text(json, "reason"),
          json.text("detail"),
          Integer.parseInt(text(json, "attempts")),
          json.get("table") == null ? null : change(json),
          records);
    } catch (BadChangeException | IllegalArgumentException | DateTimeException e) {
      throw new BadChangeException("it is damaged, or no dead letter");
    }
  }

  private static Change change(JsonSlice json) {
    JsonSlice table = member(json, "table");
    Map<String, @Nullable Object> columns = new LinkedHashMap<>();
    pairs(json, "keyColumns")
        .forEach(pair -> columns.put(pair.value(0).text(), pair.value(1).toJava()));
    String id = json.text("key");
    String time = json.text("sourceTime");
    return Change.builder(
            new Table(
                text(table, "origin"),
                text(table, "database"),
                text(table, "schema"),
                text(table, "name")),
            Operation.valueOf(text(json, "operation").toUpperCase(Locale.ROOT)),
            Version.decode(text(json, "version")))
        .key(columns.isEmpty() && id != null ? Key.ofText(id) : Key.of(Row.of(columns)))
        .after(Row.empty())
        .sourceTime(time == null ? null : Instant.parse(time))
        .build();
  }

  private static DeadLetter.Original original(JsonSlice json) {
    return new DeadLetter.Original(
        text(json, "partition"),
        new SourceRecord(
            text(json, "topic"),
            Long.parseLong(text(json, "offset")),
            bytes(json.get("key")),
            bytes(json.get("value")),
            pairs(json, "headers").stream()
                .map(pair -> new Header(pair.value(0).text(), bytes(pair.value(1))))
                .toList(),
            origin(json.get("origin"))));
  }

  private static @Nullable Origin origin(@Nullable JsonSlice json) {
    return json == null
        ? null
        : new Origin(
            text(json, "log"),
            Long.parseLong(text(json, "writtenAt")),
            Long.parseLong(text(json, "latest")));
  }

  private static byte @Nullable [] bytes(@Nullable JsonSlice json) {
    if (json == null || json.isNull()) {
      return null;
    }
    // An operator who mends a value may write its JSON in place.
    String base64 = json.size() == 1 ? json.text("base64") : null;
    return base64 != null ? Base64.getDecoder().decode(base64) : json.text().getBytes(UTF_8);
  }

  private static List<JsonSlice> pairs(JsonSlice json, String name) {
    List<JsonSlice> pairs = member(json, name).values();
    if (pairs.stream().anyMatch(pair -> !pair.isArray() || pair.size() != 2)) {
      throw new IllegalArgumentException(name);
    }
    return pairs;
  }
}
