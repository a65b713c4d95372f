package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.names.UsesNames;
import io.cdcsink.internal.revision.Rule;
import java.util.List;
import java.util.function.UnaryOperator;

/** A mapping of named columns, which it checks in each row before it maps them. */
interface ColumnMapping extends UnaryOperator<Change>, UsesNames, Rule.Source {
  ColumnNames names();

  Change map(Change checked);

  @Override
  default Change apply(Change change) {
    names().check(change, false);
    return map(change);
  }

  /** For a change of the one table that the mapping is meant for. */
  default Change applyToOwnTable(Change change) {
    names().check(change, true);
    return map(change);
  }

  @Override
  default List<Use> uses() {
    return List.of(new Use(List.of(), names()));
  }
}
