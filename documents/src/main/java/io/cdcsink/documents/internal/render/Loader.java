package io.cdcsink.documents.internal.render;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Key;
import io.cdcsink.change.Schema;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.state.JoinValues;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.StoredRow;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.documents.internal.store.Range;
import io.cdcsink.internal.decode.record.JsonRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the rows of some documents, one join at a time for all of them, within a budget. */
final class Loader {
  private final View view;
  private final long maxBytes;
  private final Map<List<Object>, Schema> schemas = new HashMap<>();
  private long bytesLeft;

  /**
   * One dirty root.
   *
   * @param key null if the state has never had the root
   * @param row null if the root is deleted, or the document is too large
   */
  record Loaded(
      String root, String name, @Nullable Key key, @Nullable DocumentRow row, boolean isTooLarge) {}

  /** A row, with no more of its columns than the document shows. */
  private record Found(DocumentRow row, List<Object> order, List<@Nullable String> joinValues) {}

  private static final class OverBudget extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** As many of the roots as fit in memory together, and at least one. */
  static List<Loaded> loadFirst(View view, Limits limits, List<String> roots) {
    for (int count = roots.size(); ; count /= 2) {
      List<Loaded> loaded = new Loader(view, limits).load(roots.subList(0, count));
      if (loaded != null) {
        return loaded;
      }
    }
  }

  private Loader(View view, Limits limits) {
    this.view = view;
    maxBytes = limits.documentBytes();
    bytesLeft = Math.max(maxBytes, Limits.DEFAULT.documentBytes());
  }

  /** Null if there are several, and they are too large together. */
  private @Nullable List<Loaded> load(List<String> roots) {
    long budget = bytesLeft;
    try {
      List<Loaded> loaded = new ArrayList<>();
      for (int from = 0, to = 0; from < roots.size(); from = to) {
        int number = Keys.numberIn(roots.get(from));
        while (to < roots.size() && Keys.numberIn(roots.get(to)) == number) {
          to++;
        }
        loaded.addAll(loadRoots(view.definition.parts().get(number), roots.subList(from, to)));
      }
      // A row that several documents share was read once, and will be written with each.
      long written =
          loaded.stream().mapToLong(each -> each.row == null ? 0 : each.row.size()).sum();
      return written > budget && roots.size() > 1 ? null : loaded;
    } catch (OverBudget e) {
      return roots.size() > 1 ? null : List.of(tooLarge(roots.get(0)));
    }
  }

  private Loaded tooLarge(String root) {
    Part part = view.definition.parts().get(Keys.numberIn(root));
    byte[] stored = view.get(Keys.rows(view.tableOf(part)) + Keys.afterNumber(root));
    return new Loaded(root, part.name, view.decode(requireNonNull(stored)).key(), null, true);
  }

  private List<Loaded> loadRoots(Part part, List<String> roots) {
    @Nullable Key[] keys = new Key[roots.size()];
    @Nullable Found[] found = new Found[roots.size()];
    int table = view.tableOf(part);
    String rows = Keys.rows(Math.max(0, table));
    view.forEach(
        table < 0 ? List.of() : roots.stream().map(root -> rows + Keys.afterNumber(root)).toList(),
        (i, stored) -> {
          if (stored != null) {
            StoredRow row = view.decode(stored);
            keys[i] = row.key();
            found[i] = row.row() == null ? null : found(part, row);
          }
        });
    List<Found> live = new ArrayList<>();
    for (Found each : found) {
      if (each != null) {
        live.add(each);
      }
    }
    join(part, live);
    List<Loaded> loaded = new ArrayList<>();
    for (int i = 0; i < roots.size(); i++) {
      Found each = found[i];
      boolean isTooLarge = each != null && each.row.size() > maxBytes;
      loaded.add(
          new Loaded(
              roots.get(i),
              part.name,
              keys[i],
              each == null || isTooLarge ? null : each.row,
              isTooLarge));
    }
    return loaded;
  }

  private void join(Part part, List<Found> parents) {
    for (int field = 0; field < part.fields().size(); field++) {
      Map<String, List<DocumentRow>> byValue = new LinkedHashMap<>();
      for (Found parent : parents) {
        String value = parent.joinValues.get(field);
        if (value != null) {
          byValue.put(value, List.of());
        }
      }
      find(part.fields().get(field), byValue);
      for (Found parent : parents) {
        String value = parent.joinValues.get(field);
        parent.row.addField(value == null ? List.of() : requireNonNull(byValue.get(value)));
      }
    }
  }

  /** Fills in the rows that have each join value. */
  private void find(Part part, Map<String, List<DocumentRow>> byValue) {
    List<String> values = List.copyOf(byValue.keySet());
    List<Range> ranges =
        values.stream().map(value -> Range.of(view.keys.links(part.ownIndex(), value))).toList();
    int maxRows = (int) (bytesLeft / DocumentRow.LEAST_BYTES);
    List<List<String>> links = view.keys(ranges, maxRows + 1);
    String rows = Keys.rows(Math.max(0, view.tableOf(part)));
    List<String> keys = new ArrayList<>();
    for (int i = 0; i < ranges.size(); i++) {
      int prefix = ranges.get(i).from().length();
      links.get(i).forEach(link -> keys.add(rows.concat(link.substring(prefix))));
    }
    if (keys.size() > maxRows) {
      throw new OverBudget();
    }
    List<Found> found = new ArrayList<>(keys.size());
    view.forEach(keys, (i, stored) -> found.add(found(part, view.decode(requireNonNull(stored)))));
    join(part, found);
    for (int i = 0, from = 0; i < values.size(); i++) {
      List<Found> matches = found.subList(from, from + links.get(i).size());
      from += matches.size();
      byValue.put(
          values.get(i),
          matches.size() == 1
              ? List.of(matches.get(0).row)
              : matches.stream()
                  .sorted((one, other) -> KeyOrder.compare(one.order, other.order))
                  .map(Found::row)
                  .toList());
    }
  }

  private Found found(Part part, StoredRow stored) {
    JsonRow whole = requireNonNull(stored.row());
    List<@Nullable String> joinValues = new ArrayList<>(part.fields().size());
    for (Part field : part.fields()) {
      joinValues.add(JoinValues.of(whole, field.parentIndex()));
    }
    Schema schema =
        schemas.computeIfAbsent(
            List.of(part, whole.schema()), key -> DocumentRow.schemaOf(part, whole.schema()));
    var row = new DocumentRow(part, whole, schema);
    bytesLeft -= row.size();
    if (bytesLeft < 0) {
      throw new OverBudget();
    }
    return new Found(row, part.many ? stored.keyValues() : List.of(), joinValues);
  }
}
