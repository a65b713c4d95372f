package io.cdcsink.documents.internal.write;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.documents.internal.state.Facts;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.documents.internal.state.StoredRow;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.documents.internal.store.Range;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The state's rows, for the tools. A target is a table's number. A row that a tool removes leaves
 * its documents as after a delete.
 */
record StateCopy(State state, StateSink sink, int page) implements Copy {
  private record Scanned(List<Entry> entries, String cursor) {}

  @Override
  public Mono<List<Found>> read(Batch batch) {
    return state.transact(
        view -> {
          List<Change> changes = batch.changes();
          int[] tables = changes.stream().mapToInt(change -> view.find(change.table())).toArray();
          List<String> keys = new ArrayList<>();
          for (int i = 0; i < tables.length; i++) {
            keys.add(Keys.rows(Math.max(0, tables[i])) + Keys.token(changes.get(i).key().id()));
          }
          Map<Integer, @Nullable Guard> floors = new HashMap<>();
          Arrays.stream(tables)
              .filter(table -> table >= 0)
              .distinct()
              .forEach(
                  table -> floors.put(table, new TableWriter(view, view.table(table)).floor()));
          List<Found> found = new ArrayList<>();
          view.forEach(
              keys,
              (i, stored) ->
                  found.add(
                      tables[i] < 0
                          ? new Found(null, null, List.of(), null, null)
                          : found(
                              view,
                              tables[i],
                              changes.get(i),
                              stored == null ? null : view.decode(stored),
                              floors.get(tables[i]))));
          return found;
        });
  }

  private static Found found(
      View view, int table, Change change, @Nullable StoredRow stored, @Nullable Guard floor) {
    String target = Integer.toString(table);
    if (stored == null || stored.row() == null) {
      return new Found(target, null, List.of(), stored == null ? null : stored.guard(), floor);
    }
    return new Found(
        target,
        prefix(view.table(table)) + stored.id(),
        differing(change, stored.row()),
        stored.guard(),
        floor);
  }

  private static String prefix(Table table) {
    return table + ":";
  }

  /** A column that a row lacks counts as null, as it does in a document. */
  private static List<String> differing(Change change, Row stored) {
    if (change.after() == null) {
      return List.of();
    }
    Row wanted = requireNonNull(StoredRow.of(change).row());
    return Stream.concat(
            wanted.columns().stream(),
            change.isPartial() ? Stream.<String>empty() : stored.columns().stream())
        .distinct()
        .filter(column -> !isSame(wanted.get(column), stored.get(column)))
        .toList();
  }

  private static boolean isSame(@Nullable Object one, @Nullable Object other) {
    return Objects.deepEquals(one, other)
        || (one != null && other != null && Json.of(one).equals(Json.of(other)));
  }

  @Override
  public Flux<Entry> scan(String target, Set<Table> tables) {
    return Mono.just(new Scanned(List.of(), Facts.START))
        .expand(
            last ->
                last.cursor.equals(Facts.DONE)
                    ? Mono.empty()
                    : state.transact(view -> scanPage(view, Integer.parseInt(target), last.cursor)))
        .concatMapIterable(Scanned::entries, 1);
  }

  private Scanned scanPage(View view, int table, String cursor) {
    List<String> keys = view.keys(Range.of(Keys.rows(table)).after(cursor), page);
    String prefix = prefix(view.table(table));
    List<Entry> entries = new ArrayList<>();
    view.forEach(
        keys,
        (i, stored) -> {
          StoredRow row = view.decode(requireNonNull(stored));
          if (row.row() != null) {
            entries.add(new Entry(prefix + row.id(), row.version(), false, row.guard()));
          }
        });
    return new Scanned(entries, keys.size() < page ? Facts.DONE : keys.get(keys.size() - 1));
  }

  @Override
  public Mono<Void> remove(String target, List<Entry> entries) {
    return state.update(
        view -> {
          Table table = view.table(Integer.parseInt(target));
          var writer = new TableWriter(view, table);
          List<String> ids =
              entries.stream()
                  .map(entry -> Keys.token(entry.id().substring(prefix(table).length())))
                  .toList();
          view.forEach(
              ids.stream().map(id -> writer.rows() + id).toList(),
              (i, stored) -> {
                StoredRow old = stored == null ? null : view.decode(stored);
                if (old != null && old.version().equals(entries.get(i).revision())) {
                  StoredRow tombstone = old.removed(entries.get(i).guard());
                  writer.invalidate(ids.get(i), old, tombstone);
                  writer.store(ids.get(i), old, tombstone);
                }
              });
        });
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    return sink.clearGuards(table);
  }
}
