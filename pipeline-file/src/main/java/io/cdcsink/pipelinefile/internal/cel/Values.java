package io.cdcsink.pipelinefile.internal.cel;

import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A row's values in CEL: whole numbers are ints, other numbers decimals, and times ISO text. */
final class Values {
  private Values() {}

  static Object toCel(@Nullable Object value) {
    if (value == null) {
      return NullValue.NULL_VALUE;
    } else if (value instanceof Row row) {
      return toCel(row.toMap());
    } else if (value instanceof Json json) {
      return toCel(json.value());
    } else if (value instanceof Map || value instanceof List) {
      return mapMembers(value, Values::toCel);
    } else if (value instanceof Long || value instanceof String || value instanceof Boolean) {
      return value;
    }
    return value instanceof Number ? Decimal.of(value) : toCel(Json.of(value));
  }

  static @Nullable Object toColumn(Object value) {
    if (Functions.isNull(value)) {
      return null;
    } else if (value instanceof CelByteString bytes) {
      return bytes.toByteArray();
    }
    return value instanceof Decimal decimal ? decimal.value() : mapMembers(value, Values::toColumn);
  }

  /** The form in which 7, 7.0 and 7.00 are equal. */
  static Object comparable(Object value) {
    if (!(value instanceof Decimal decimal)) {
      return mapMembers(value, Values::comparable);
    }
    BigDecimal number = decimal.value().stripTrailingZeros();
    try {
      return number.scale() > 0 ? new Decimal(number) : number.longValueExact();
    } catch (ArithmeticException tooLarge) {
      return new Decimal(number);
    }
  }

  /** Any value but a list or a map stays as it is. */
  private static Object mapMembers(Object value, Function<Object, @Nullable Object> mapping) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> mapped = new LinkedHashMap<>();
      map.forEach((name, member) -> mapped.put(name, mapping.apply(member)));
      return mapped;
    }
    return value instanceof List<?> list ? list.stream().map(mapping).toList() : value;
  }
}
