package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.names.ColumnSetting;
import io.cdcsink.internal.names.Spelling;
import io.cdcsink.internal.revision.Rule;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** See {@link Mappings#rename}. */
record Renaming(ColumnNames names, Map<String, String> newNames) implements ColumnMapping {

  static Renaming of(Map<String, String> written) {
    Map<String, String> newNames = new TreeMap<>();
    written.forEach((name, to) -> Spelling.columns(name).forEach(from -> newNames.put(from, to)));
    return new Renaming(
        new ColumnNames(ColumnSetting.RENAME, new TreeMap<>(written).keySet()),
        Map.copyOf(newNames));
  }

  @Override
  public Change map(Change change) {
    return change.mapColumns(row -> row.rename(newNames));
  }

  @Override
  public List<Rule> rulesFor(Table table) {
    return names.bare().stream()
        .map(from -> new Rule("rename", from + " to " + newNames.get(from), newNames.get(from)))
        .toList();
  }
}
