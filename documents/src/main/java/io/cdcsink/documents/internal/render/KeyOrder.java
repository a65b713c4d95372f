package io.cdcsink.documents.internal.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;

/** The order of an array: numbers and times by value, and text by code point. */
final class KeyOrder {
  private KeyOrder() {}

  static int compare(List<Object> one, List<Object> other) {
    for (int i = 0; i < Math.min(one.size(), other.size()); i++) {
      int order = compareValues(one.get(i), other.get(i));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(one.size(), other.size());
  }

  private static int compareValues(Object one, Object other) {
    if (one instanceof Long a && other instanceof Long b) {
      return a.compareTo(b);
    } else if (one instanceof Number a && other instanceof Number b) {
      return new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString()));
    } else if (one instanceof Number || other instanceof Number) {
      return one instanceof Number ? -1 : 1;
    }
    return Arrays.compareUnsigned(bytes(one), bytes(other));
  }

  /** Times are ISO-8601 with no zone, whose text has their order. */
  private static byte[] bytes(Object value) {
    return value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8);
  }
}
