package io.cdcsink.iceberg.internal.partial;

import static io.cdcsink.iceberg.internal.column.HistoryColumns.KEY;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.OPERATION;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.SEQUENCE;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.TRUNCATE_KEY;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.VERSION;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.iceberg.internal.catalog.DataFiles;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import io.cdcsink.iceberg.internal.stage.Stage;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/**
 * Finds the partial changes that would leave a current row with nulls in the columns that they
 * lack. From a table's first partial change on, {@link LiveKeys} answers for most changes, and the
 * history is read only for the rest. Not thread-safe.
 */
public final class MissingRows {
  private static final BinaryOperator<Earlier> LATER =
      BinaryOperator.maxBy(
          Comparator.comparing(Earlier::version).thenComparingLong(Earlier::sequence));

  /** Above the sequence of every committed change. */
  private static final long STAGED = Long.MAX_VALUE / 2;

  private final Warehouse warehouse;
  private final Map<String, LiveKeys> liveByTarget = new HashMap<>();
  private long nextSequence = STAGED;

  private record Earlier(String key, Operation operation, String version, long sequence) {}

  public MissingRows(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /**
   * Those of one table's changes that have no row. Call it for all changes, before they are staged.
   *
   * @param stages the changes that may not be committed yet, the older stage first
   */
  public Set<Change> among(String target, List<Change> changes, List<Stage> stages) {
    if (!liveByTarget.containsKey(target) && changes.stream().noneMatch(MissingRows::needsRow)) {
      return Set.of();
    }
    LiveKeys live = liveByTarget.computeIfAbsent(target, none -> readLiveKeys(target, stages));
    Set<String> inDoubt = new HashSet<>();
    for (Change change : changes) {
      String key = change.key().id();
      if (inDoubt.contains(key) || (needsRow(change) && !live.contains(key))) {
        inDoubt.add(key);
      } else {
        live.addStaged(key, change.operation());
      }
    }
    if (inDoubt.isEmpty()) {
      return Set.of();
    }
    Map<String, Earlier> last = readLastChanges(target, inDoubt, stages);
    Set<Change> missing = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Change change : changes) {
      String key = change.key().id();
      if (!inDoubt.contains(key)) {
        continue;
      }
      var next = new Earlier(key, change.operation(), change.version().encode(), nextSequence++);
      if (needsRow(change) && !hasRowOrIsLate(next, last)) {
        missing.add(change);
        inDoubt.remove(key); // the key's later changes fail behind this change
      } else {
        live.addStaged(key, last.merge(key, next, LATER).operation());
      }
    }
    return missing;
  }

  private static boolean needsRow(Change change) {
    return change.completeness() == Completeness.PARTIAL;
  }

  /**
   * A change that a delete or a truncate has overtaken, as in a replay, shows in no current row.
   */
  private static boolean hasRowOrIsLate(Earlier change, Map<String, Earlier> last) {
    return Stream.of(last.get(change.key), last.get(TRUNCATE_KEY))
        .filter(Objects::nonNull)
        .reduce(LATER)
        .filter(known -> known.operation.isUpsert() || known.version.compareTo(change.version) >= 0)
        .isPresent();
  }

  private LiveKeys readLiveKeys(String target, List<Stage> stages) {
    var live = new LiveKeys();
    forEachStaged(target, stages, change -> live.addStaged(change.key, change.operation));
    forEachCommitted(
        target,
        Expressions.alwaysTrue(),
        change -> live.add(change.key, change.operation, change.sequence));
    return live;
  }

  /** The stages are read first, so that a commit in between hides no change. */
  private Map<String, Earlier> readLastChanges(
      String target, Set<String> keys, List<Stage> stages) {
    Set<String> wanted = new HashSet<>(keys);
    wanted.add(TRUNCATE_KEY);
    Map<String, Earlier> last = new HashMap<>();
    Consumer<Earlier> keep =
        change -> {
          if (wanted.contains(change.key)) {
            last.merge(change.key, change, LATER);
          }
        };
    forEachStaged(target, stages, keep);
    forEachCommitted(target, Expressions.in(KEY, wanted), keep);
    return last;
  }

  private void forEachStaged(String target, List<Stage> stages, Consumer<Earlier> visitor) {
    for (Stage stage : stages) {
      stage.forEachOf(
          target,
          change ->
              visitor.accept(
                  new Earlier(
                      change.key().toString(),
                      change.operation(),
                      change.version().toString(),
                      nextSequence++)));
    }
  }

  private void forEachCommitted(String target, Expression filter, Consumer<Earlier> visitor) {
    Table table = warehouse.find(target);
    if (table == null) {
      return;
    }
    Schema columns = table.schema().select(KEY, OPERATION, VERSION, SEQUENCE);
    int key = HistoryColumns.indexIn(columns, KEY);
    int operation = HistoryColumns.indexIn(columns, OPERATION);
    int version = HistoryColumns.indexIn(columns, VERSION);
    int sequence = HistoryColumns.indexIn(columns, SEQUENCE);
    Consumer<StructLike> decoder =
        row ->
            visitor.accept(
                new Earlier(
                    row.get(key, String.class),
                    HistoryColumns.operationOf(row.get(operation, String.class)),
                    row.get(version, String.class),
                    row.get(sequence, Long.class)));
    DataFiles.forEach(
        warehouse,
        table,
        filter,
        task -> DataFiles.read(table, task.file(), columns, filter, decoder));
  }
}
