package io.cdcsink.iceberg.internal.stage;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.iceberg.internal.marks.HistoryMarks;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Targets;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * The changes of one commit. They wait in one temporary file, so memory does not grow with the
 * number of tables, and a commit that fails can be repeated. Not thread-safe.
 */
public final class Stage implements Closeable {
  /** A commit takes 24 bytes of heap for each change of the table that it is at. */
  private static final double MOST_CHANGES_OF_A_TABLE = 500_000;

  private static final double MOST_CHUNKS = 250_000;

  private final Targets targets;
  private final TempFile file = new TempFile();
  private final Map<String, StagedTable> tables = new LinkedHashMap<>();
  private int largestTable;
  private int chunks;
  private boolean closed;

  public Stage(Targets targets) {
    this.targets = targets;
  }

  public Collection<StagedTable> tables() {
    return tables.values();
  }

  /** 1 when the stage should be committed. */
  public double fullness(long commitBytes) {
    return Math.max(
        (double) file.size() / commitBytes,
        Math.max(largestTable / MOST_CHANGES_OF_A_TABLE, chunks / MOST_CHUNKS));
  }

  /** Gives nothing once the stage is closed. Another thread may be committing the stage. */
  public synchronized void forEachOf(String target, Consumer<StagedChange> visitor) {
    StagedTable table = tables.get(target);
    if (table != null && !closed) {
      table.forEach(visitor);
    }
  }

  /**
   * Answers for each change, in order.
   *
   * @param missingRows given a target and its changes, says which changes have no row to merge into
   */
  public List<Outcome> add(
      List<Change> changes, BiFunction<String, List<Change>, Set<Change>> missingRows) {
    Map<io.cdcsink.change.Table, StagedTable> bySource = new HashMap<>();
    Map<StagedTable, List<Integer>> byTable = new LinkedHashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      StagedTable table = bySource.computeIfAbsent(change.table(), source -> tableOf(change));
      byTable.computeIfAbsent(table, none -> new ArrayList<>()).add(i);
    }
    List<Outcome> outcomes =
        new ArrayList<>(Collections.nCopies(changes.size(), Outcome.applied()));
    var out = new Encoder();
    byTable.forEach(
        (table, indexes) -> {
          Set<Change> missing =
              missingRows.apply(table.target(), indexes.stream().map(changes::get).toList());
          addTo(table, changes, indexes, missing, outcomes, out);
        });
    return outcomes;
  }

  private void addTo(
      StagedTable table,
      List<Change> changes,
      List<Integer> indexes,
      Set<Change> missing,
      List<Outcome> outcomes,
      Encoder out) {
    Set<Key> failedKeys = new HashSet<>();
    int added = 0;
    out.cutTo(0);
    for (int index : indexes) {
      Change change = changes.get(index);
      if (!failedKeys.isEmpty() && failedKeys.contains(change.key())) {
        outcomes.set(
            index, Outcome.failed(new RetryLaterException("an earlier change to its key failed")));
        continue;
      }
      try {
        if (missing.contains(change)) {
          throw new MissingRowException();
        }
        table.encode(change, out);
        added++;
      } catch (BadChangeException e) {
        failedKeys.add(change.key());
        outcomes.set(index, Outcome.failed(e));
      }
    }
    table.append(out, added);
    chunks++;
    largestTable = Math.max(largestTable, table.size());
  }

  public StagedTable tableOf(Change change) {
    String target = targets.only(change.table());
    if (target.isEmpty() || target.equals(HistoryMarks.TABLE)) {
      throw new SetupException(
          "A history cannot be named '%s'. Give %s another target."
              .formatted(target, change.table()));
    }
    StagedTable table =
        tables.computeIfAbsent(target, none -> new StagedTable(target, change.table(), file));
    requireSameSource(target, table.source().toString(), change.table());
    return table;
  }

  /** Rows of two source tables could not be told apart in one history. */
  public static void requireSameSource(
      String target, String owner, io.cdcsink.change.Table source) {
    if (!FullNames.same(owner, source.toString())) {
      throw new SetupException(
          ("Tables %s and %s would share the history %s. Give them targets of their own, such as"
                  + " {schema}_{table}. If the table was only renamed, put its new name in the history's"
                  + " property cdcsink.source-table.")
              .formatted(owner, source, target));
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    file.close();
  }
}
