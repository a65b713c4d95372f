package io.cdcsink.documents.internal.render;

import static java.util.Objects.requireNonNull;

import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.state.Facts;
import io.cdcsink.documents.internal.state.JoinValues;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.documents.internal.store.Range;
import io.cdcsink.internal.decode.record.JsonRow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The work that passes over whole tables. Each call does a page, and says whether there was any.
 */
final class Sweeps {
  private Sweeps() {}

  /** Links the stored rows for a changed definition. Writes link their own rows meanwhile. */
  static boolean relink(View view, int page) {
    if (view.facts.relinked.equals(Facts.DONE)) {
      return false;
    }
    List<String> keys = view.keys(Keys.ROWS.after(view.facts.relinked), page);
    view.forEach(
        keys,
        (i, stored) -> {
          String name = keys.get(i).substring(Keys.ROWS.from().length());
          JsonRow row = view.decode(requireNonNull(stored)).row();
          for (Part.Index index :
              view.definition.usesOf(view.table(Keys.numberIn(name))).indexes()) {
            String value = JoinValues.of(row, index);
            if (value != null) {
              view.put(view.keys.links(index, value) + Keys.afterNumber(name), View.NOTHING);
            }
          }
        });
    view.facts.relinked = keys.size() < page ? Facts.DONE : keys.get(keys.size() - 1);
    return true;
  }

  static boolean removeOutdated(View view, int page) {
    List<String> keys = view.keys(view.keys.outdated(), page);
    keys.forEach(key -> view.put(key, null));
    return !keys.isEmpty();
  }

  /** Makes the next roots dirty, with the deleted ones, if every document is to be rendered. */
  static boolean markRoots(View view, int page) {
    if (view.facts.swept.equals(Facts.DONE)) {
      return false;
    }
    Map<Part, Range> unswept = unswept(view);
    List<List<String>> found = view.keys(List.copyOf(unswept.values()), page);
    int count = 0;
    int position = 0;
    for (Part root : unswept.keySet()) {
      int prefix = Keys.rows(view.tableOf(root)).length();
      for (String row : found.get(position++)) {
        view.facts.swept = Keys.root(root, row.substring(prefix));
        view.markDirty(view.facts.swept);
        count++;
      }
    }
    if (count < page) {
      view.facts.swept = Facts.DONE;
    }
    return true;
  }

  /** The rows that {@link #markRoots} has yet to reach. */
  static Map<Part, Range> unswept(View view) {
    String cursor = view.facts.swept;
    Map<Part, Range> ranges = new LinkedHashMap<>();
    if (!cursor.equals(Facts.DONE)) {
      int current = view.facts.isAllDirty() ? -1 : Keys.numberIn(cursor);
      for (Part root : view.definition.roots()) {
        int table = view.tableOf(root);
        if (table >= 0 && root.number >= current) {
          Range all = Range.of(Keys.rows(table));
          ranges.put(
              root,
              root.number == current ? all.after(all.from() + Keys.afterNumber(cursor)) : all);
        }
      }
    }
    return ranges;
  }
}
