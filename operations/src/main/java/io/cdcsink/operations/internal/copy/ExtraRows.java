package io.cdcsink.operations.internal.copy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The rows of one copy that belong to no key of the log, or of the source database. */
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
    scratch.update("CREATE TEMP TABLE scanned (target, id, revision, is_foreign, version, time)");
    scratch.update(
        "CREATE TEMP TABLE extras (id PRIMARY KEY, target, revision, is_foreign, version, time, seen_again)");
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
                "INSERT INTO scanned VALUES (?, ?, ?, ?, ?, ?)",
                target,
                entry.id(),
                entry.revision(),
                entry.foreign() ? 1 : 0,
                Optional.ofNullable(entry.guard())
                    .map(guard -> guard.version().encode())
                    .orElse(null),
                Optional.ofNullable(entry.guard())
                    .map(Guard::sourceTime)
                    .map(Instant::toEpochMilli)
                    .orElse(null)));
    count =
        scratch.update(
            """
            INSERT INTO extras SELECT id, target, revision, is_foreign, version, time, false
            FROM (SELECT * FROM scanned UNION ALL SELECT NULL, id, NULL, NULL, NULL, NULL FROM claimed)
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

  /** Dismisses the rows that were written between two versions, and gives their number. */
  public long dismissWritten(Version after, Version upTo) {
    return dismissed(
        scratch.update(
            "DELETE FROM extras WHERE version > ? AND version <= ?",
            after.encode(),
            upTo.encode()));
  }

  /** Dismisses the rows that were written at this version or later. */
  public void dismissFrom(Version version) {
    dismissed(scratch.update("DELETE FROM extras WHERE version >= ?", version.encode()));
  }

  /** Dismisses the rows with no guard, which another program wrote. */
  public void dismissUnguarded() {
    dismissed(scratch.update("DELETE FROM extras WHERE version IS NULL"));
  }

  private long dismissed(long rows) {
    count -= rows;
    return rows;
  }

  /**
   * Removes the extra rows from the copy, and gives the number that are gone. Each row of ours
   * leaves a tombstone just above its guard, so that no replay brings the row back and any later
   * change wins.
   *
   * @param absentAt a tombstone to leave instead wherever it is the higher, or null
   */
  public long remove(@Nullable Guard absentAt) {
    for (String target :
        scratch.list("SELECT DISTINCT target FROM extras", row -> row.getString(1))) {
      try (var batches = new Batches<Copy.Entry>(entries -> copy.remove(target, entries))) {
        scratch.forEach(
            "SELECT id, revision, version, time FROM extras WHERE target = ?",
            row ->
                batches.add(
                    new Copy.Entry(
                        row.getString(1), row.getString(2), false, tombstone(row, absentAt)),
                    0),
            target);
      }
    }
    return dismissChanged();
  }

  private static @Nullable Guard tombstone(ResultSet row, @Nullable Guard absentAt)
      throws SQLException {
    if (row.getString(3) == null) {
      return null;
    }
    Version above = Version.decode(row.getString(3)).followedBy(0);
    return absentAt != null
            && above.isComparableTo(absentAt.version())
            && above.compareTo(absentAt.version()) < 0
        ? absentAt
        : new Guard(
            above, row.getObject(4) == null ? null : Instant.ofEpochMilli(row.getLong(4)), true);
  }
}
