package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.internal.names.ColumnNames;
import java.util.Collections;
import java.util.List;

/** See {@link Filters#changed}. */
record ChangedFilter(ColumnNames names) implements NamingFilter {
  @Override
  public boolean test(Change change) {
    names.check(change, false);
    return change.operation() != Operation.UPDATE
        || !Collections.disjoint(Filters.changedColumns(change), names.columns());
  }

  @Override
  public List<Use> uses() {
    return List.of(new Use(List.of(), names));
  }

  @Override
  public String describe(Table table) {
    return "changed " + names.bare();
  }
}
