package io.cdcsink.operations.internal.copy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.sink.Copy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The rows of one copy that belong to no key of the log. */
public final class ExtraRows {
  private static final int EXAMPLES = 10;

  private final Scratch scratch;
  private final OpenCopy copy;
  private final LongConsumer progress;
  private @Nullable String lastTarget;
  private Set<Table> tables = Set.of();
  private long count;
  private long foreign;

  public ExtraRows(Scratch scratch, OpenCopy copy, LongConsumer progress) {
    this.scratch = scratch;
    this.copy = copy;
    this.progress = progress;
    scratch.update("CREATE TEMP TABLE targets (name PRIMARY KEY)");
    scratch.update("CREATE TEMP TABLE claimed (id)");
    scratch.update("CREATE TEMP TABLE scanned (target, id, revision, is_foreign)");
    scratch.update(
        "CREATE TEMP TABLE extras (id PRIMARY KEY, target, revision, is_foreign, seen_again)");
  }

  /** Notes a target to scan, and a row in it that a key of the log accounts for. */
  public void note(@Nullable String target, @Nullable String id) {
    if (target != null && !target.equals(lastTarget)) {
      scratch.update("INSERT OR IGNORE INTO targets VALUES (?)", target);
      lastTarget = target;
    }
    if (id != null) {
      scratch.update("INSERT INTO claimed VALUES (?)", id);
    }
  }

  /** By sorting the two lists together, since a look-up per row would be a seek per row. */
  public void find(Set<Table> verified) {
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
            INSERT INTO extras SELECT id, target, revision, is_foreign, false
            FROM (SELECT * FROM scanned UNION ALL SELECT NULL, id, NULL, NULL FROM claimed)
            GROUP BY id HAVING count(target) = count(*)
            """);
    foreign = scratch.update("DELETE FROM extras WHERE is_foreign");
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

  public long count() {
    return count;
  }

  /** The rows that are left out, since they may be another source table's. */
  public long foreign() {
    return foreign;
  }

  /** Dismisses the rows of these keys, and gives their number. */
  public long dismiss(List<Change> newer) {
    long dismissed =
        copy.read(newer).stream()
            .flatMap(Optional::stream)
            .mapToLong(found -> scratch.update("DELETE FROM extras WHERE id = ?", found.id()))
            .sum();
    count -= dismissed;
    return dismissed;
  }

  /** Dismisses the rows that have changed or gone since they were found, and gives their number. */
  public long dismissChanged() {
    scratch.update("UPDATE extras SET seen_again = false");
    scan(
        "(SELECT DISTINCT target FROM extras)",
        (target, entry) ->
            scratch.update(
                "UPDATE extras SET seen_again = true WHERE id = ? AND revision = ?",
                entry.id(),
                entry.revision()));
    long changed = scratch.update("DELETE FROM extras WHERE NOT seen_again");
    count -= changed;
    return changed;
  }

  public List<Verification.Difference> examples() {
    return scratch.list(
        "SELECT id FROM extras LIMIT " + EXAMPLES,
        row ->
            new Verification.Difference(
                Verification.Kind.EXTRA, null, row.getString(1), List.of()));
  }

  /** Removes the extra rows from the copy, and gives the number that are gone. */
  public long remove() {
    for (String target :
        scratch.list("SELECT DISTINCT target FROM extras", row -> row.getString(1))) {
      try (var batches = new Batches<Copy.Entry>(entries -> copy.remove(target, entries))) {
        scratch.forEach(
            "SELECT id, revision FROM extras WHERE target = ?",
            row -> batches.add(new Copy.Entry(row.getString(1), row.getString(2), false), 0),
            target);
      }
    }
    return dismissChanged();
  }
}
