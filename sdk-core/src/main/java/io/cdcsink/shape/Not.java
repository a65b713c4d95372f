package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.internal.revision.Conditions;
import java.util.List;

/** The changes that a filter drops. */
record Not(NamingFilter filter) implements NamingFilter {
  @Override
  public boolean test(Change change) {
    return !filter.test(change);
  }

  @Override
  public List<Use> uses() {
    return filter.uses();
  }

  @Override
  public String describe(Table table) {
    return Conditions.not(filter.describe(table));
  }
}
