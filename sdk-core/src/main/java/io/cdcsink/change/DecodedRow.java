package io.cdcsink.change;

import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row whose values are already Java objects. */
final class DecodedRow extends Row {
  static final Row EMPTY = new DecodedRow(Map.of(), Schema.none());

  private final Map<String, @Nullable Object> values;
  private final Schema schema;

  DecodedRow(Map<String, @Nullable Object> values, Schema schema) {
    this.values = Collections.unmodifiableMap(values);
    this.schema = schema;
  }

  @Override
  public Map<String, @Nullable Object> toMap() {
    return values;
  }

  @Override
  public Schema schema() {
    return schema;
  }
}
