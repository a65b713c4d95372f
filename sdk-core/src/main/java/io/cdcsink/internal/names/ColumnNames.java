package io.cdcsink.internal.names;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.internal.shared.PerTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The columns that one setting names, and the check that rows have them. A row may lack one that is
 * late, sparse or dropped, so the check goes by what the stream has shown. Thread-safe.
 */
public final class ColumnNames {
  private static final int MAX_REMEMBERED = 10_000;

  private final ColumnSetting setting;
  private final List<String> written;
  private final List<String> required;
  private final List<String> columns;
  private final PerTable<String> tableNames = new PerTable<>(Table::toString);
  private final Map<String, Map<String, ColumnHistory>> byTable = new HashMap<>();
  private final Set<Table> withWholeRows = new HashSet<>();
  private final Cache<List<String>, Similarity> similarities = new Cache<>();
  private final Set<String> seenAnywhere = new HashSet<>();
  private String lastTable = "";
  private Set<String> lastPresent = Set.of();

  public ColumnNames(ColumnSetting setting, Collection<String> names) {
    this.setting = setting;
    written = List.copyOf(names);
    required = written.stream().filter(name -> !Spelling.isOptional(name)).distinct().toList();
    columns = written.stream().flatMap(Spelling::columns).distinct().toList();
  }

  public ColumnSetting setting() {
    return setting;
  }

  /** The names as the user wrote them. */
  public List<String> written() {
    return written;
  }

  /** Sorted, and without the marks of optional ones. */
  public List<String> bare() {
    return written.stream().map(Spelling::bare).distinct().sorted().toList();
  }

  /** The columns that the names stand for. */
  public List<String> columns() {
    return columns;
  }

  synchronized boolean wereAllSeen() {
    return seenAnywhere.size() == required.size();
  }

  /** Takes the source's word that each row of the table has every column. */
  synchronized void expectWholeRows(Table table) {
    withWholeRows.add(table);
  }

  /** Whether the change has one of the columns, or a near match. */
  synchronized boolean concerns(Change change) {
    return RowColumns.of(change).stream()
        .anyMatch(real -> columns.stream().anyMatch(name -> similarity(name, real).isNear()));
  }

  /** Takes note of a change from anywhere in the log, and gives the names that its row lacks. */
  synchronized List<String> learn(Change change) {
    Set<String> present = RowColumns.of(change);
    String table = tableNames.get(change.table());
    List<String> absent = note(table, present, change.version());
    if (!absent.isEmpty() && (RowColumns.isWholeTable(change) || isWholeByCatalog(change))) {
      absent.forEach(name -> history(table, name).absentAmong(present, change.version()));
    }
    return absent;
  }

  /** Takes note of the columns that a table had at the checkpoint, which an earlier run passed. */
  synchronized void resume(String table, Set<String> present, Version since) {
    List<String> absent = note(table, present, since);
    // That run may not have had this setting, which is too weak a ground to send clear text on.
    if (setting != ColumnSetting.REDACT) {
      absent.forEach(name -> history(table, name).goneAt(since));
    }
  }

  private List<String> note(String table, Set<String> present, Version version) {
    // Nearly every row has the columns of the one before it, which need no noting again.
    boolean isNew = !table.equals(lastTable) || !present.equals(lastPresent);
    if (isNew) {
      lastTable = table;
      lastPresent = present;
    }
    for (String name : required) {
      if (present.contains(name)) {
        seenAnywhere.add(name);
        history(table, name).presentAmong(isNew ? present : Set.of(), version);
      }
    }
    return present.containsAll(required)
        ? List.of()
        : required.stream().filter(name -> !present.contains(name)).toList();
  }

  private ColumnHistory history(String table, String name) {
    if (byTable.size() == MAX_REMEMBERED && !byTable.containsKey(table)) {
      return new ColumnHistory();
    }
    return byTable
        .computeIfAbsent(table, unknown -> new HashMap<>())
        .computeIfAbsent(name, unknown -> new ColumnHistory());
  }

  /**
   * Stops at a row that shows a name to be wrong.
   *
   * @param ownTable whether the setting is for this table, and not for whichever have the columns
   */
  public synchronized void check(Change change, boolean ownTable) {
    if (change.operation() == Operation.TRUNCATE || (!setting.shapes() && wereAllSeen())) {
      return;
    }
    for (String name : learn(change)) {
      ColumnHistory history = history(tableNames.get(change.table()), name);
      if (setting.hides() && !history.wasSeen() && RowColumns.isInJoinedRow(change, name)) {
        throw new SetupException(
            ("%s names column \"%s\", which %s has only in its joined rows. A sink's shaping does not"
                    + " reach those rows. Shape their table for the whole pipeline, or leave the column"
                    + " out of the join's columns. To let those rows keep it, write it as \"%2$s?\".")
                .formatted(setting, name, change.table()));
      }
      Predicate<String> isCandidate = candidateTest(name, history, change, ownTable);
      List<String> others =
          RowColumns.of(change).stream()
              .filter(other -> !history.appearedWith(other) && !columns.contains(other))
              .toList();
      List<String> candidates = others.stream().filter(isCandidate).toList();
      if (!candidates.isEmpty()) {
        throw stop(name, change.table(), history.wasSeen(), candidates);
      }
    }
  }

  /** Tells which of the row's other columns may be the one that the user means. */
  private Predicate<String> candidateTest(
      String name, ColumnHistory history, Change change, boolean ownTable) {
    boolean isGone = history.isGoneAt(change.version());
    if (tableLacks(history, change) && !isGone && (ownTable || history.wasSeen())) {
      return other -> true;
    }
    // A name that is known to be right is a slip for no other, though it may have been renamed.
    boolean isRight = history.wasSeen() ? !isGone : !ownTable && seenAnywhere.contains(name);
    boolean mayBeRenamed = ownTable && setting.hides() && !isGone && RowColumns.isWholeRow(change);
    return other -> {
      Similarity similarity = similarity(name, other);
      return (isRight ? similarity.isSameWord() : similarity.isNear())
          || (mayBeRenamed && similarity.overlaps() && !change.key().columns().has(other));
    };
  }

  private Similarity similarity(String name, String other) {
    return similarities.get(List.of(name, other), pair -> Similarity.of(name, other));
  }

  /** Whether the column's absence from this row is sure enough, and grave enough, to stop at. */
  private boolean tableLacks(ColumnHistory history, Change change) {
    if (!setting.isStrict()) {
      return setting.shapes() && RowColumns.hasSchema(change);
    }
    // No checkpoint lists such a table's columns, so one that is unseen may have been dropped.
    return RowColumns.isWholeTable(change)
        || (isWholeByCatalog(change) && (setting != ColumnSetting.DROP || history.wasSeen()));
  }

  private boolean isWholeByCatalog(Change change) {
    return RowColumns.isWholeRow(change) && withWholeRows.contains(change.table());
  }

  private SetupException stop(String name, Table table, boolean wasSeen, List<String> candidates) {
    String nearest = Spelling.nearest(name, candidates).orElseThrow();
    String problem =
        wasSeen
            ? "%s names column \"%s\", which other rows of %s have. This row has \"%s\" instead. If the column was renamed, add the new name and keep the old one."
            : "%s names column \"%s\", which %s does not have. The nearest name is \"%s\".";
    return new SetupException(
        problem.formatted(setting, name, table, nearest)
            + Spelling.hint(name)
            + " If the name is right and rows may lack the column, write it as \"%s?\"."
                .formatted(name));
  }
}
