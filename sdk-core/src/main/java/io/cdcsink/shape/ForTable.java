package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.internal.names.Redacting;
import io.cdcsink.internal.names.UsesNames;
import io.cdcsink.internal.revision.Rule;
import java.util.List;
import java.util.function.UnaryOperator;

/** See {@link Mappings#forTable}. */
record ForTable(TableFilter table, UnaryOperator<Change> mapping)
    implements UnaryOperator<Change>, UsesNames, Redacting, Rule.Source {

  @Override
  public Change apply(Change change) {
    if (!table.test(change)) {
      return change;
    }
    return mapping instanceof ColumnMapping columns
        ? columns.applyToOwnTable(change)
        : mapping.apply(change);
  }

  @Override
  public Row redactAnswer(Change change, Row answer) {
    return mapping instanceof Redacting inner && table.test(change)
        ? inner.redactAnswer(change, answer)
        : answer;
  }

  @Override
  public List<Use> uses() {
    List<Use> inner = UsesNames.usesOf(mapping);
    return inner.isEmpty()
        ? table.uses()
        : inner.stream().map(use -> new Use(table.names(), use.columns())).toList();
  }

  @Override
  public List<Rule> rulesFor(Table other) {
    return table.keeps(other) ? Rule.ofMapping(mapping, other) : List.of();
  }
}
