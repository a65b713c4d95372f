package io.cdcsink.documents.internal.write;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Table;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.StoredRow;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One batch on its way into the state. Its rows are encoded before the transaction begins. */
final class BatchWrite {
  private final List<Item> items = new ArrayList<>();

  /** {@code row} is null if the change cannot be stored, and {@code failure} then says why. */
  private record Item(
      int position,
      Change change,
      String id,
      @Nullable StoredRow row,
      @Nullable CdcException failure) {}

  private record Target(TableWriter writer, @Nullable Guard floor) {}

  private record KeyChanges(Target target, List<Item> items) {}

  BatchWrite(Batch batch) {
    for (Change change : batch.changes()) {
      String id = Keys.token(change.key().id());
      try {
        items.add(new Item(items.size(), change, id, StoredRow.of(change), null));
      } catch (BadChangeException e) {
        items.add(new Item(items.size(), change, id, null, e));
      }
    }
  }

  List<Outcome> apply(View view) {
    Map<Table, Target> targets = new HashMap<>();
    Map<String, KeyChanges> byKey = new LinkedHashMap<>();
    for (Item item : items) {
      Target target = targets.computeIfAbsent(item.change.table(), table -> target(view, table));
      byKey
          .computeIfAbsent(
              target.writer.rows() + item.id, key -> new KeyChanges(target, new ArrayList<>(1)))
          .items
          .add(item);
    }
    List<KeyChanges> keys = List.copyOf(byKey.values());
    Outcome[] outcomes = new Outcome[items.size()];
    view.forEach(
        List.copyOf(byKey.keySet()),
        (position, stored) ->
            apply(keys.get(position), stored == null ? null : view.decode(stored), outcomes));
    return List.of(outcomes);
  }

  private static Target target(View view, Table table) {
    var writer = new TableWriter(view, table);
    return new Target(writer, writer.floor());
  }

  @SuppressWarnings("ReferenceEquality") // a refused change leaves the very row
  private static void apply(KeyChanges key, @Nullable StoredRow stored, Outcome[] outcomes) {
    TableWriter writer = key.target.writer;
    Guard floor = key.target.floor;
    StoredRow current = stored;
    boolean hasFailed = false;
    for (Item item : key.items) {
      Guard guard = current == null ? null : current.guard();
      Outcome outcome;
      if (hasFailed || item.row == null) {
        outcome =
            Outcome.failed(
                hasFailed
                    ? new RetryLaterException("an earlier change to its key failed")
                    : requireNonNull(item.failure));
      } else if (floor != null && floor.refuses(item.change)) {
        // A state that was since restored may have had this row, and rendered it.
        writer.invalidate(item.id, null, item.row);
        current = current == null ? item.row.removed(floor) : current;
        outcome = Outcome.stale(floor);
      } else if (guard != null && guard.refuses(item.change)) {
        outcome = Outcome.stale(guard);
      } else {
        StoredRow next = item.change.isPartial() ? merge(item.change, item.row, current) : item.row;
        outcome = next == null ? Outcome.failed(new MissingRowException()) : Outcome.applied();
        if (next != null) {
          writer.invalidate(item.id, current, next);
          current = next;
        }
      }
      hasFailed = outcome instanceof Outcome.Failed;
      outcomes[item.position] = outcome;
    }
    if (current != null && current != stored) {
      writer.store(key.items.get(0).id, stored, current);
    }
  }

  /** Null if the change needs a row to merge into, and there is none. */
  private static @Nullable StoredRow merge(
      Change partial, StoredRow alone, @Nullable StoredRow current) {
    if (current == null || current.row() == null) {
      return partial.completeness() == Completeness.PARTIAL_OR_NEW ? alone : null;
    }
    return StoredRow.of(
        partial.mergedOver(partial.toBuilder().after(current.row(), Set.of()).build()));
  }
}
