package io.cdcsink.operations;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.operations.internal.Scratch;
import io.cdcsink.operations.internal.Spool;
import io.cdcsink.sink.Copy;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the log under the keys that a copy knows them by. Where several are one key there,
 * only the one with the newest change says what the row should be.
 */
final class Spellings {
  private final Scratch scratch;
  private final Spool log;
  private boolean isEmpty = true;

  /** A key that another spelling has overtaken, with how it has been counted. */
  record Outdated(Table table, String key, boolean expected, boolean unjudged) {}

  Spellings(Scratch scratch, Spool log) {
    this.scratch = scratch;
    this.log = log;
    scratch.update("CREATE TEMP TABLE spellings (tbl, canonical, key, version, live, unjudged)");
  }

  /** Takes a key's newest change. */
  void note(Change change, Copy.@Nullable Found found, boolean unjudged) {
    if (found != null && found.canonicalKey() != null) {
      isEmpty = false;
      scratch.update(
          "INSERT INTO spellings VALUES (?, ?, ?, ?, ?, ?)",
          log.numberOf(change.table()),
          canonical(found),
          change.key().id(),
          change.version().encode(),
          change.after() != null ? 1 : 0,
          unjudged ? 1 : 0);
    }
  }

  boolean isEmpty() {
    return isEmpty;
  }

  /** Once all are noted. */
  void forEachOutdated(Consumer<Outdated> visitor) {
    scratch.update("CREATE INDEX spellings_by_key ON spellings (tbl, canonical)");
    scratch.forEach(
        """
        SELECT tbl, key, live, unjudged FROM (
          SELECT *, row_number() OVER (PARTITION BY tbl, canonical ORDER BY version DESC, live DESC) AS place
          FROM spellings)
        WHERE place > 1
        """,
        row ->
            visitor.accept(
                new Outdated(
                    log.tables().get(row.getInt(1)),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getBoolean(4))));
  }

  /** The log's keys for what was found. */
  List<String> of(Table table, Copy.@Nullable Found found) {
    return found == null || found.canonicalKey() == null
        ? List.of()
        : scratch.list(
            "SELECT key FROM spellings WHERE tbl = ? AND canonical = ?",
            row -> row.getString(1),
            log.numberOf(table),
            canonical(found));
  }

  /** A table's rows can be spread over several targets. */
  private static String canonical(Copy.Found found) {
    return found.target() + " " + found.canonicalKey();
  }
}
