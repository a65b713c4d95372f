package io.cdcsink.source.database;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows that were read from the source database.
 *
 * @param rows snapshot changes, each with this page's version and time
 * @param version below every change that the rows do not show. They can show later changes too
 * @param time when the database was at that version
 * @param readUpTo above every change that the rows show. A quiet stream never reaches it
 * @param next where the next page begins, as text that can be stored and that holds a key; null
 *     after the last page, and for a look-up
 */
public record RowPage(
    List<Change> rows, Version version, Instant time, Version readUpTo, @Nullable String next) {

  /** Leaves out the cursor, since a key can be personal data. */
  @Override
  public String toString() {
    return rows.size() + " rows at " + version;
  }
}
