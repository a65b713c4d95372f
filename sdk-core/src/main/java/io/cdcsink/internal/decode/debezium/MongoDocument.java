package io.cdcsink.internal.decode.debezium;

import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.IsoTimes;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A document as a row, with Extended JSON's wrappers taken off its values when it is first read.
 */
final class MongoDocument extends Row {
  private final JsonSlice json;
  private volatile @Nullable Map<String, @Nullable Object> decoded;

  MongoDocument(JsonSlice json) {
    this.json = json;
  }

  @Override
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> values = decoded;
    if (values == null) {
      values = fields(json);
      decoded = values;
    }
    return values;
  }

  @Override
  public Schema schema() {
    return Schema.none();
  }

  /** The same value whether it was written in strict, relaxed or canonical mode. */
  static @Nullable Object plain(JsonSlice value) {
    if (value.isArray()) {
      return value.values().stream().map(MongoDocument::plain).toList();
    }
    if (!value.isObject() || value.size() == 0) {
      return value.toJava();
    }
    JsonSlice inner = value.value(0);
    return switch (value.size() <= 2 ? value.name(0) : "") {
      case "$oid", "$symbol", "$uuid" -> inner.text();
      case "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal" ->
          inner.text().matches("NaN|-?Infinity")
              ? inner.text()
              : JsonSlice.parse(inner.text()).toJava();
      case "$date" -> date(inner);
      case "$binary" -> inner.isObject() ? inner.text("base64") : inner.text();
      default -> fields(value); // timestamps and regular expressions have no plainer form
    };
  }

  private static Map<String, @Nullable Object> fields(JsonSlice object) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    object.byName().forEach((name, value) -> fields.put(name, plain(value)));
    return Collections.unmodifiableMap(fields);
  }

  private static String date(JsonSlice value) {
    Instant time =
        plain(value) instanceof Long millis
            ? Instant.ofEpochMilli(millis)
            : IsoTimes.instant(value.text());
    if (time == null) {
      throw new BadChangeException("a $date is neither milliseconds nor ISO-8601");
    }
    return time.toString();
  }
}
