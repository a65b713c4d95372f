package io.cdcsink.operations;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.operations.Results.DifferenceValue;
import io.cdcsink.operations.internal.Batches;
import io.cdcsink.operations.internal.OpenCopy;
import io.cdcsink.operations.internal.Scratch;
import io.cdcsink.sink.Copy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The rows of one copy that belong to no key of the log. */
final class Strays {
  private final Scratch scratch;
  private final OpenCopy copy;
  private final LongConsumer progress;
  private @Nullable String lastTarget;
  private Set<Table> tables = Set.of();
  private long count;
  private long foreign;

  Strays(Scratch scratch, OpenCopy copy, LongConsumer progress) {
    this.scratch = scratch;
    this.copy = copy;
    this.progress = progress;
    scratch.update("CREATE TEMP TABLE targets (name PRIMARY KEY)");
    scratch.update("CREATE TEMP TABLE claimed (id)");
    scratch.update("CREATE TEMP TABLE scanned (target, id, revision, is_foreign)");
    scratch.update(
        "CREATE TEMP TABLE strays (id PRIMARY KEY, target, revision, is_foreign, seen_again)");
  }

  /** Notes a target to scan, and a row in it that a key of the log accounts for. */
  void note(@Nullable String target, @Nullable String id) {
    if (target != null && !target.equals(lastTarget)) {
      scratch.update("INSERT OR IGNORE INTO targets VALUES (?)", target);
      lastTarget = target;
    }
    if (id != null) {
      scratch.update("INSERT INTO claimed VALUES (?)", id);
    }
  }

  /** By sorting the two lists together, since a look-up per row would be a seek per row. */
  void find(Set<Table> verified) {
    tables = verified;
    scan(
        "targets",
        (target, entry) ->
            scratch.update(
                "INSERT INTO scanned VALUES (?, ?, ?, ?)",
                target,
                entry.id(),
                entry.revision(),
                entry.foreign() ? 1 : 0));
    count =
        scratch.update(
            """
            INSERT INTO strays SELECT id, target, revision, is_foreign, false
            FROM (SELECT * FROM scanned UNION ALL SELECT NULL, id, NULL, NULL FROM claimed)
            GROUP BY id HAVING count(target) = count(*)
            """);
    foreign = scratch.update("DELETE FROM strays WHERE is_foreign");
    count -= foreign;
  }

  private void scan(String targets, BiConsumer<String, Copy.Entry> visitor) {
    long done = 0;
    List<String> names = scratch.list("SELECT * FROM " + targets, row -> row.getString(1));
    for (var found : copy.scan(names, tables)) {
      visitor.accept(found.getKey(), found.getValue());
      progress.accept(++done);
    }
  }

  long count() {
    return count;
  }

  /** The rows that are left out, since they may be another source table's. */
  long foreign() {
    return foreign;
  }

  /** Lets go of the rows of these keys, and gives their number. */
  long excuse(List<Change> newer) {
    long excused =
        copy.read(newer).stream()
            .flatMap(Optional::stream)
            .mapToLong(found -> scratch.update("DELETE FROM strays WHERE id = ?", found.id()))
            .sum();
    count -= excused;
    return excused;
  }

  /**
   * Lets go of the rows that have changed or gone since they were found, and gives their number.
   */
  long excuseChanged() {
    scratch.update("UPDATE strays SET seen_again = false");
    scan(
        "(SELECT DISTINCT target FROM strays)",
        (target, entry) ->
            scratch.update(
                "UPDATE strays SET seen_again = true WHERE id = ? AND revision = ?",
                entry.id(),
                entry.revision()));
    long changed = scratch.update("DELETE FROM strays WHERE NOT seen_again");
    count -= changed;
    return changed;
  }

  List<Verification.Difference> examples() {
    return scratch.list(
        "SELECT id FROM strays LIMIT " + Suspects.EXAMPLES,
        row -> new DifferenceValue(Verification.Kind.EXTRA, null, row.getString(1), List.of()));
  }

  /** Removes them from the copy, and gives the number that are gone. */
  long remove() {
    for (String target :
        scratch.list("SELECT DISTINCT target FROM strays", row -> row.getString(1))) {
      try (var batches = new Batches<Copy.Entry>(entries -> copy.remove(target, entries))) {
        scratch.forEach(
            "SELECT id, revision FROM strays WHERE target = ?",
            row -> batches.add(new Copy.Entry(row.getString(1), row.getString(2), false), 0),
            target);
      }
    }
    return excuseChanged();
  }
}
