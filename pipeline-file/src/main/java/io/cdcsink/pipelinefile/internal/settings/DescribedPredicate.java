package io.cdcsink.pipelinefile.internal.settings;

import io.cdcsink.change.Described;
import io.cdcsink.change.Table;
import java.util.function.Predicate;

/** A predicate from the file, with a description that a later run compares with its own. */
record DescribedPredicate<T>(Predicate<T> predicate, Described description)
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
