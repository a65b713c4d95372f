package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.internal.names.ColumnNames;

/** See {@link Mappings#drop}. */
record Dropping(ColumnNames names) implements ColumnMapping {
  @Override
  public Change map(Change change) {
    String[] dropped = names.columns().toArray(String[]::new);
    return Envelopes.without(names.columns(), change.mapColumns(row -> row.without(dropped)));
  }
}
