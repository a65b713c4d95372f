package io.cdcsink.simulation.documents;

import io.cdcsink.change.Row;
import io.cdcsink.simulation.Simulation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** No document shows an older version of a row than it has shown, or a root that it has lost. */
final class NoPartGoesBack {
  private final Simulation simulation;
  private final Map<String, Long> newest = new HashMap<>();
  private final Map<String, Object> roots = new HashMap<>();
  private final Set<List<Object>> deletedRoots = new HashSet<>();

  NoPartGoesBack(Simulation simulation) {
    this.simulation = simulation;
  }

  void written(String document, Row row) {
    Object root = row == null ? null : row.get("row");
    Object before = roots.put(document, root);
    if (row == null && before != null) {
      deletedRoots.add(List.of(document, before));
    } else if (row != null) {
      simulation.check(
          this,
          root == null || !deletedRoots.contains(List.of(document, root)),
          () -> document + " came back as " + root);
      visit(document, row.toMap());
    }
  }

  private void visit(String document, Object value) {
    if (value instanceof String row) {
      int slash = row.lastIndexOf('/');
      long version = Long.parseLong(row.substring(slash + 1));
      long shown = newest.merge(document + " " + row.substring(0, slash), version, Math::max);
      simulation.check(
          this,
          shown == version,
          () -> document + " went back from version " + shown + " to " + row);
    } else if (value instanceof Map<?, ?> members) {
      members.values().forEach(member -> visit(document, member));
    } else if (value instanceof List<?> items) {
      items.forEach(item -> visit(document, item));
    }
  }
}
