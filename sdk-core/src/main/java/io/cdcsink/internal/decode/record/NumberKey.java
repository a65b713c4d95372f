package io.cdcsink.internal.decode.record;

import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A key's one whole-number column, which is most keys. It is one object where a {@link JsonRow} is
 * six, and the garbage collector moves each object of a change that waits.
 */
public final class NumberKey extends Row {
  private final String column;
  private final long value;
  private final Schema schema;

  NumberKey(String column, long value, Schema schema) {
    this.column = column;
    this.value = value;
    this.schema = schema;
  }

  @Override
  public Map<String, @Nullable Object> toMap() {
    return Collections.<String, @Nullable Object>singletonMap(column, value);
  }

  @Override
  public Schema schema() {
    return schema;
  }
}
