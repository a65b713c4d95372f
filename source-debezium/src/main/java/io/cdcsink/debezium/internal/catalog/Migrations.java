package io.cdcsink.debezium.internal.catalog;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;

import io.cdcsink.debezium.internal.catalog.Coverage.Baseline;
import io.cdcsink.debezium.internal.catalog.Relation.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds changes to a table's columns that alter its old rows, of which the log has no record. */
record Migrations(Catalog catalog, Scope scope, Baseline baseline) {
  private static final String EFFECT =
      " The log has no record of that, so the copies keep each old row as it was until it changes.";

  List<Finding> find(Relation table, Fingerprint was) {
    Map<Integer, Fingerprint.Column> earlier =
        was.columns().stream().collect(toMap(Fingerprint.Column::number, identity()));
    List<String> changes = new ArrayList<>();
    for (Column column : table.columns()) {
      String change =
          change(column, earlier.remove(column.number()), table.fileNode() != was.fileNode());
      if (change != null && scope.readsColumn().test(table, column.name())) {
        changes.add("Column %s of %s %s.".formatted(column.name(), table.name(), change));
      }
    }
    if (!earlier.isEmpty()) {
      changes.add("A column of %s was dropped.".formatted(table.name()));
    }
    return changes.stream().map(text -> Finding.notice(table.name(), text + EFFECT)).toList();
  }

  private @Nullable String change(
      Column column, Fingerprint.@Nullable Column was, boolean hasNewFile) {
    var is = Fingerprint.Column.of(column);
    if (was == null) {
      return column.hasDefault() ? "was added with a default, which old rows have too" : null;
    } else if (was.name() != is.name()) {
      return "was renamed from another name";
    } else if (was.type() != is.type()) {
      return "was given another type";
    } else if (hasNewFile && column.alteredWithTable()) {
      return "was altered, and the table rewritten";
    }
    List<String> labels = catalog.facts().labels().getOrDefault(column.enumType(), List.of());
    return labels.containsAll(baseline.labels().getOrDefault(column.enumType(), List.of()))
        ? null
        : "is of an enum in which a label was renamed";
  }
}
