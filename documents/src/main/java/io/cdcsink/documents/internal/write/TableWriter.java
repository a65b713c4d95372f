package io.cdcsink.documents.internal.write;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.state.Invalidation;
import io.cdcsink.documents.internal.state.JoinValues;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.StoredRow;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.sink.Guard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces rows of one table within a transaction, with their links and invalidations. */
final class TableWriter {
  private final View view;
  private final int table;
  private final Definition.Uses uses;

  TableWriter(View view, Table table) {
    this.view = view;
    this.table = view.register(table);
    uses = view.definition.usesOf(view.table(this.table));
  }

  String rows() {
    return Keys.rows(table);
  }

  @Nullable Guard floor() {
    byte[] stored = view.get(Keys.floor(table));
    return stored == null ? null : view.decode(stored).guard();
  }

  /** Null removes the floor. */
  void setFloor(@Nullable Change truncate) {
    if (truncate == null) {
      view.put(Keys.floor(table), null);
    } else {
      view.putRow(Keys.floor(table), StoredRow.of(truncate));
    }
  }

  /**
   * Stores a key's row. The old join values come from the state, so no change needs its old row.
   */
  void store(String id, @Nullable StoredRow old, StoredRow next) {
    view.putRow(rows() + id, next);
    for (Part.Index index : uses.indexes()) {
      String before = JoinValues.of(old == null ? null : old.row(), index);
      String after = JoinValues.of(next.row(), index);
      if (before != null && !before.equals(after)) {
        view.put(view.keys.links(index, before) + id, null);
      }
      if (after != null && !after.equals(before)) {
        view.put(view.keys.links(index, after) + id, View.NOTHING);
      }
    }
  }

  /** Notes the documents in which the step from one row to the next can show. */
  void invalidate(String id, @Nullable StoredRow old, StoredRow next) {
    if (view.facts.isAllDirty()) {
      return;
    }
    JsonRow before = old == null ? null : old.row();
    JsonRow after = next.row();
    for (Part part : uses.parts()) {
      if (part.parent == null) {
        // As for a table, reading a root's change again writes its document again.
        if (old == null || old.version().equals(next.version()) || differ(part, before, after)) {
          view.markDirty(Keys.root(part, id));
        }
      } else if (differ(part, before, after)) {
        invalidate(part, before);
        invalidate(part, after);
      }
    }
  }

  private void invalidate(Part part, @Nullable JsonRow row) {
    String value = JoinValues.of(row, part.ownIndex());
    if (value != null) {
      new Invalidation(part, value, view.facts.sequence, "").put(view);
    }
  }

  private static boolean differ(Part part, @Nullable JsonRow one, @Nullable JsonRow other) {
    if (one == null || other == null) {
      return one != null || other != null;
    } else if (!one.schema().equals(other.schema())) {
      return true;
    } else if (part.columns == null) {
      return !one.json().isWrittenLike(other.json());
    }
    return differ(part.columns, one, other)
        || (part.parent != null && differ(part.ownIndex().columns(), one, other))
        || part.fields().stream()
            .anyMatch(field -> differ(field.parentIndex().columns(), one, other));
  }

  private static boolean differ(List<String> columns, JsonRow one, JsonRow other) {
    for (String column : columns) {
      JsonSlice cell = one.json().get(column);
      if (cell == null ? other.json().has(column) : !cell.isWrittenLike(other.json().get(column))) {
        return true;
      }
    }
    return false;
  }
}
