package io.cdcsink.operations.internal.verify;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.sink.Copy;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the log under the keys that a copy knows them by. Where several are one key there, as
 * two spellings are or a row that moved between two tables, only the one with the newest change
 * says what the row should be.
 */
final class EquivalentKeys {
  private static final String OUTDATED =
      """
      CREATE TEMP TABLE outdated AS SELECT * FROM (
        SELECT *, row_number() OVER (PARTITION BY canonical ORDER BY version DESC, live DESC) AS place
        FROM equivalents)
      WHERE place > 1
      """;

  private final Scratch scratch;
  private final Spool log;
  private final OpenCopy copy;
  private final Mismatches mismatches;
  private final Batches<Change> dismissing = new Batches<>(this::dismissAll);
  private boolean isEmpty = true;
  private long dismissed;

  /** How many of the keys that another spelling has stale were counted as each. */
  record Outdated(long expected, long unjudged) {}

  EquivalentKeys(Scratch scratch, Spool log, OpenCopy copy, Mismatches mismatches) {
    this.scratch = scratch;
    this.log = log;
    this.copy = copy;
    this.mismatches = mismatches;
    scratch.update("CREATE TEMP TABLE equivalents (tbl, canonical, key, version, live, unjudged)");
  }

  /** Takes a key's newest change. */
  void note(Change change, Copy.@Nullable Found found, boolean unjudged) {
    if (found != null && found.canonicalKey() != null) {
      isEmpty = false;
      scratch.update(
          "INSERT INTO equivalents VALUES (?, ?, ?, ?, ?, ?)",
          log.numberOf(change.table()),
          canonical(found),
          change.key().id(),
          change.version().encode(),
          change.after() != null ? 1 : 0,
          unjudged ? 1 : 0);
    }
  }

  /** Once all are noted, takes the keys that another spelling has stale from the mismatches. */
  Outdated dropOutdated() {
    scratch.update("CREATE INDEX equivalents_by_key ON equivalents (canonical)");
    scratch.update(OUTDATED);
    scratch.forEach(
        "SELECT tbl, key FROM outdated",
        row -> mismatches.drop(log.tables().get(row.getInt(1)), row.getString(2)));
    return new Outdated(
        scratch.count("SELECT count(*) FROM outdated WHERE live"),
        scratch.count("SELECT count(*) FROM outdated WHERE unjudged"));
  }

  /**
   * Takes a change from past the checkpoint, which explains the row of every spelling of its key.
   */
  void dismiss(Change newer) {
    if (!isEmpty && !mismatches.isEmpty() && !newer.key().isNone()) {
      dismissing.add(OpenCopy.probe(newer), newer.row().toJson().length);
    }
  }

  private void dismissAll(List<Change> newer) {
    Iterator<Optional<Copy.Found>> answers = copy.read(newer).iterator();
    for (Change change : newer) {
      for (Change alike :
          answers.next().map(found -> underEachKey(change, found)).orElse(List.of())) {
        dismissed += mismatches.dismiss(alike);
      }
    }
  }

  /** Ends the dismissing, and gives the number of mismatches that were dismissed. */
  long dismissed() {
    dismissing.close();
    return dismissed;
  }

  private List<Change> underEachKey(Change change, Copy.Found found) {
    return scratch.list(
        "SELECT tbl, key FROM equivalents WHERE canonical = ?",
        row ->
            Change.builder(log.tables().get(row.getInt(1)), Operation.DELETE, change.version())
                .key(Key.ofText(row.getString(2)))
                .build(),
        canonical(found));
  }

  /** A table's rows can be spread over several targets. */
  private static String canonical(Copy.Found found) {
    return found.target() + " " + found.canonicalKey();
  }
}
