package io.cdcsink.source.database;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import java.util.Collection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table's rows as the stream would give them, and blocks no writer. Every method may
 * block, and fails with a {@link io.cdcsink.failure.CdcException}: an UnavailableException during
 * an outage or while an open transaction holds up the read, and a RetryLaterException once the
 * table's columns have changed.
 */
public interface TableReader {
  /** From the database's statistics; -1 if it has none. */
  long estimatedRows();

  /** The columns that the table has and its rows leave out, since the stream does not show them. */
  Set<String> unseenColumns();

  /**
   * The columns of text that the connector may be masking, since the stream has shown no plain
   * value in them. The rows have the database's own values there, which the caller must not pass
   * on.
   */
  Set<String> possiblyMaskedColumns();

  /**
   * The next rows in the database's key order. A page that is not the last has at least one row.
   *
   * @param cursor the {@link RowPage#next()} of the page before, perhaps stored by an earlier run;
   *     null to begin
   * @param maxBytes the page ends with the row that passes this size
   */
  RowPage read(@Nullable String cursor, int maxRows, long maxBytes);

  /**
   * The rows that have these keys now, under a new version. A key may be plain text. A row comes
   * under its own key, which the database may spell otherwise than it was asked for.
   */
  RowPage lookUp(Collection<Key> keys);

  /**
   * The row with this streamed change's key, as of that change or later; null if it is gone. It
   * waits for no other transaction, so its version means nothing.
   */
  @Nullable Change rowAfter(Change change);
}
