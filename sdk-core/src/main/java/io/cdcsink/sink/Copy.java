package io.cdcsink.sink;

import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Reads back an open sink's rows and guards, for the operators' tools. No method may block, and
 * failures are signalled as in {@link Sink#write}.
 */
public interface Copy {

  /**
   * The stored row and guard for each change's key, in order. A partial change is compared in its
   * columns.
   */
  Mono<List<Found>> read(Batch batch);

  /**
   * Every row in a target that {@link #read} named, whoever wrote it.
   *
   * @param tables the source tables that are being verified
   */
  Flux<Entry> scan(String target, Set<Table> tables);

  /**
   * The rows of several targets, each with its target. Override it if one pass can find them all.
   */
  default Flux<Map.Entry<String, Entry>> scanAll(List<String> targets, Set<Table> tables) {
    return Flux.fromIterable(targets)
        .concatMap(target -> scan(target, tables).map(entry -> Map.entry(target, entry)));
  }

  /**
   * Removes those of a target's rows that have not changed since they were scanned. An entry's
   * {@link Entry#guard()} is here the tombstone to leave, if there is one.
   */
  Mono<Void> remove(String target, List<Entry> entries);

  /**
   * The keys that these scanned rows would have in a source table, for those where that can be
   * told. Tools need them to tell a soft-deleted row from an extra one. Default: none.
   */
  default Mono<List<Key>> keysOf(String target, Table table, List<Entry> entries) {
    return Mono.just(List.of());
  }

  /** Removes the table's guards, its tombstones and the floor of its last truncate. Rows stay. */
  Mono<Void> clearGuards(Table table);

  /**
   * New targets, named by a {@link Naming#template}, for a rebuild. Null, the default, if the sink
   * cannot swap its targets.
   */
  default @Nullable Replacement replacement(String template) {
    return null;
  }

  /** False if the destination rewrites the table's rows, so that {@link #read} compares nothing. */
  default boolean comparesColumns(Table table) {
    return true;
  }

  /** Whether a row may be absent by design, as from a cache. */
  default boolean expires() {
    return false;
  }

  /**
   * The stored row and guard of one key.
   *
   * @param target where its table's rows can be scanned; null if they cannot
   * @param id names the row as {@link #scan} does; null if there is no row
   * @param differing the columns in which the row differs from the change's
   * @param floor the guard of the table's last truncate
   * @param canonicalKey the same for all of a table's keys that the destination holds to be one,
   *     such as "User7" and "user7" in a case-blind column; null if each key is its own
   */
  record Found(
      @Nullable String target,
      @Nullable String id,
      List<String> differing,
      @Nullable Guard guard,
      @Nullable Guard floor,
      @Nullable String canonicalKey) {

    /** For a destination that compares keys as they are written. */
    public Found(
        @Nullable String target,
        @Nullable String id,
        List<String> differing,
        @Nullable Guard guard,
        @Nullable Guard floor) {
      this(target, id, differing, guard, floor, null);
    }
  }

  /**
   * One stored row.
   *
   * @param id tells it from every other row of the sink, and can be shown to an operator
   * @param revision any text that changes when the row does
   * @param foreign whether a sink may have written it for a table that is not being verified
   * @param guard null if the row has none, and so is not one of ours
   */
  record Entry(String id, String revision, boolean foreign, @Nullable Guard guard) {
    /** For a copy that does not show guards. Removing the row leaves no tombstone. */
    public Entry(String id, String revision, boolean foreign) {
      this(id, revision, foreign, null);
    }
  }
}
