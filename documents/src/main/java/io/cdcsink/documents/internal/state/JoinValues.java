package io.cdcsink.documents.internal.state;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Row;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row's values in join columns, as text that is equal when they match: 7, 7.0 and "7" do. */
public final class JoinValues {
  private static final int MAX_PLAIN_SCALE = 1_000;

  private JoinValues() {}

  /** Part of a key. Null if there is no row, or a value is null or absent. */
  public static @Nullable String of(@Nullable JsonRow row, Part.Index index) {
    if (row == null) {
      return null;
    }
    String joined = "";
    for (String column : index.columns()) {
      JsonSlice cell = row.json().get(column);
      Object value = cell == null ? null : row.schema().read(column, cell.toJava());
      if (value == null) {
        return null;
      }
      joined = joined.concat(Keys.token(text(value)));
    }
    return index.columns().size() == 1 ? joined : Keys.token(joined);
  }

  private static String text(Object value) {
    if (value instanceof BigDecimal decimal) {
      BigDecimal bare = decimal.stripTrailingZeros();
      return Math.abs((long) bare.scale()) <= MAX_PLAIN_SCALE
          ? bare.toPlainString()
          : bare.toString();
    }
    return value instanceof String || value instanceof Long
        ? value.toString()
        : requireNonNull(Row.of(Map.of("value", value)).text("value"));
  }
}
