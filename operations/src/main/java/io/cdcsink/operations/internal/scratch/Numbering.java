package io.cdcsink.operations.internal.scratch;

import io.cdcsink.failure.SetupException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each of a bounded number of values a number, to store in its place. */
final class Numbering<T> {
  private static final int MAX_VALUES = 100_000;

  private final String what;
  private final Map<T, Integer> numbers = new HashMap<>();
  private final List<T> values = new ArrayList<>();

  Numbering(String what) {
    this.what = what;
  }

  int of(T value) {
    Integer number = numbers.get(value);
    if (number != null) {
      return number;
    }
    if (values.size() == MAX_VALUES) {
      throw new SetupException(
          "The log has more than %d different %s. Read fewer topics at a time."
              .formatted(MAX_VALUES, what));
    }
    numbers.put(value, values.size());
    values.add(value);
    return values.size() - 1;
  }

  T get(int number) {
    return values.get(number);
  }

  List<T> all() {
    return Collections.unmodifiableList(values);
  }
}
