package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.revision.Rule;
import java.util.List;

/** See {@link Mappings#drop}. */
record Dropping(ColumnNames names) implements ColumnMapping {
  @Override
  public Change map(Change change) {
    String[] dropped = names.columns().toArray(String[]::new);
    return Envelopes.without(names.columns(), change.mapColumns(row -> row.without(dropped)));
  }

  @Override
  public List<Rule> rulesFor(Table table) {
    return names.bare().stream().map(column -> new Rule("drop", column)).toList();
  }
}
