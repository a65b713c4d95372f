package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Table;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.names.Spelling;
import io.cdcsink.internal.revision.Rule;
import java.util.List;

/** See {@link Mappings#select}. */
record Selection(ColumnNames names) implements ColumnMapping {
  @Override
  public Change map(Change change) {
    Change selected = change.mapColumns(row -> row.select(names.columns()));
    return selected.isPartial()
            && names.written().stream()
                .allMatch(name -> Spelling.columns(name).anyMatch(selected.row()::has))
        ? selected.toBuilder().completeness(Completeness.WHOLE).build()
        : selected;
  }

  @Override
  public List<Rule> rulesFor(Table table) {
    return List.of(new Rule("select", names.bare().toString()));
  }
}
