package io.cdcsink.cli.internal.config;

import io.cdcsink.change.Described;
import io.cdcsink.change.Table;
import java.util.function.Predicate;

/** A test from the file, which a later run can compare with its own. */
record DescribedTest<T>(Predicate<T> predicate, Described description)
    implements Predicate<T>, Described {

  @Override
  public boolean test(T value) {
    return predicate.test(value);
  }

  @Override
  public String describe(Table table) {
    return description.describe(table);
  }
}
