package io.cdcsink.postgres.internal.row;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Described;
import io.cdcsink.change.Table;
import io.cdcsink.sink.Naming;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the user has said about source tables that share a target. Each map is by table. */
public record Sharing(
    Naming target,
    Map<String, Naming> targets,
    @Nullable SourceColumn sourceColumn,
    Map<String, SourceColumn> sourceColumns) {

  public @Nullable SourceColumn sourceColumnOf(Table table) {
    SourceColumn own = sourceColumns.isEmpty() ? null : table.findIn(sourceColumns);
    return own != null ? own : sourceColumn;
  }

  /** False for a target that only follows the table's name, where namesakes meet by accident. */
  public boolean isOnPurpose(Table table) {
    if (sourceColumnOf(table) != null) {
      return true;
    }
    Naming naming = requireNonNullElse(table.findIn(targets), target);
    String name = naming.describe(table);
    if (name.endsWith(Described.UNKNOWN)) {
      return false;
    }
    var renamed = new Table(table.origin(), table.database(), table.schema(), table.name() + "_");
    return !name.toLowerCase(Locale.ROOT).contains(table.name().toLowerCase(Locale.ROOT))
        || name.equals(naming.describe(renamed));
  }
}
