package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Described;
import io.cdcsink.change.Table;
import io.cdcsink.internal.names.UsesNames;
import io.cdcsink.internal.revision.Conditions;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The changes that either filter keeps. */
record Or(Predicate<Change> first, Predicate<? super Change> second) implements NamingFilter {
  @Override
  public boolean test(Change change) {
    return first.test(change) || second.test(change);
  }

  @Override
  public List<Use> uses() {
    return Stream.of(first, second).flatMap(filter -> UsesNames.usesOf(filter).stream()).toList();
  }

  @Override
  public String describe(Table table) {
    return Conditions.or(Described.of(first, table), Described.of(second, table));
  }
}
