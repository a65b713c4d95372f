package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.internal.revision.Rule;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A built-in mapping around a function of the user's, and the rule that it stands for. */
record RowFunction(Function<Table, Rule> rule, UnaryOperator<Change> mapping)
    implements UnaryOperator<Change>, Rule.Source {

  @Override
  public Change apply(Change change) {
    return mapping.apply(change);
  }

  @Override
  public List<Rule> rulesFor(Table table) {
    return List.of(rule.apply(table));
  }
}
