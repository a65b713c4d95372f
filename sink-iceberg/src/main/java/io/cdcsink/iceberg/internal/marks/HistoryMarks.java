package io.cdcsink.iceberg.internal.marks;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.RowProbe;
import io.cdcsink.sink.Targets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import reactor.core.publisher.Mono;

/**
 * Keeps marks as properties of an empty table beside the histories. A witness names the commit that
 * holds its change, so looking one up reads no data file.
 */
public final class HistoryMarks implements Marks, RowProbe {
  public static final String TABLE = "cdcsink_marks";
  private static final String PREFIX = "cdcsink.mark.";
  private static final Schema SCHEMA =
      new Schema(NestedField.optional(1, "unused", Types.BooleanType.get()));

  private final Access access;
  private final Targets targets;

  /** Runs work on the open warehouse, on a thread that may block. */
  public interface Access {
    <T> Mono<T> call(BiFunction<Warehouse, Commits, T> work);
  }

  public HistoryMarks(Access access, Targets targets) {
    this.access = access;
    this.targets = targets;
  }

  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    return access.call(
        (warehouse, commits) -> {
          Table table = warehouse.find(TABLE);
          Map<String, String> stored = table == null ? Map.of() : table.properties();
          Map<String, String> marks = new HashMap<>();
          names.forEach(name -> marks.compute(name, (same, none) -> stored.get(PREFIX + name)));
          return List.of(marks);
        });
  }

  @Override
  public Mono<Void> write(Map<String, String> marks) {
    return update(update -> marks.forEach((name, mark) -> update.set(PREFIX + name, mark)));
  }

  @Override
  public Mono<Void> remove(Set<String> names) {
    return update(update -> names.forEach(name -> update.remove(PREFIX + name)));
  }

  private Mono<Void> update(Consumer<UpdateProperties> edit) {
    return access
        .call(
            (warehouse, commits) -> {
              Map<String, String> quickRetries =
                  Map.of(
                      TableProperties.COMMIT_NUM_RETRIES,
                      "10",
                      TableProperties.COMMIT_MIN_RETRY_WAIT_MS,
                      "10");
              UpdateProperties update =
                  warehouse.findOrCreate(TABLE, SCHEMA, quickRetries).updateProperties();
              edit.accept(update);
              update.commit();
              return true;
            })
        .then();
  }

  @Override
  public RowProbe probe() {
    return this;
  }

  @Override
  public Mono<Void> prepareRefill(Map<String, String> lostTargets, String note) {
    return access
        .call(
            (warehouse, commits) -> {
              commits.forgetLosses(warehouse, lostTargets.keySet());
              return true;
            })
        .then();
  }

  @Override
  public Mono<List<Witness>> locate(List<Change> applied) {
    return access.call(
        (warehouse, commits) ->
            applied.stream()
                .map(
                    change -> {
                      String target = targets.only(change.table());
                      // Never a deleted guard: a history keeps a row for a delete too.
                      var guard = new Guard(change.version(), null, false);
                      return new Witness(target, commits.witnessOf(target).encode(), guard);
                    })
                .toList());
  }

  /** A history has had marks from its first commit. */
  @Override
  public Mono<List<Witness>> sample(io.cdcsink.change.Table table) {
    return Mono.just(List.of());
  }

  @Override
  public Mono<Map<String, String>> generations(Set<String> names) {
    return access.call(
        (warehouse, commits) -> {
          Map<String, String> generations = new HashMap<>();
          for (String name : names) {
            Table table = warehouse.find(name);
            generations.put(name, table == null ? "" : CommitId.of(table).encode());
          }
          return generations;
        });
  }

  @Override
  public Mono<List<Stored>> find(List<Witness> witnesses) {
    return access.call(
        (warehouse, commits) -> {
          Map<Witness, Stored> found = new HashMap<>();
          witnesses.stream()
              .collect(Collectors.groupingBy(Witness::target))
              .forEach(
                  (target, own) -> {
                    Table table = warehouse.find(target);
                    for (Witness witness : own) {
                      boolean isThere = CommitId.decode(witness.row()).isIn(table);
                      found.put(witness, new Stored(isThere ? witness.guard() : null, null));
                    }
                  });
          return witnesses.stream().map(witness -> requireNonNull(found.get(witness))).toList();
        });
  }
}
