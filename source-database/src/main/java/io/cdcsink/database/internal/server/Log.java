package io.cdcsink.database.internal.server;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.source.database.StreamedTable;
import io.debezium.relational.TableId;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Places in a database's log. Every method blocks, and none is called within a transaction. */
public interface Log {
  /**
   * A place below every change to the table that a later read does not show.
   *
   * @throws UnavailableException if a transaction stays open for longer than {@code patience}
   */
  Stamp settled(TableId table, Duration patience) throws SQLException;

  /** SQL that is false only for a row of {@code t} whose last change is below every later place. */
  default String mayChangeFromNow(TableId table) throws SQLException {
    return "TRUE";
  }

  /** A place above every change that has been committed. */
  Stamp end() throws SQLException;

  /** Waits until a change that the stream has carried can be read. */
  default void awaitVisible(Change change, TableId table, Duration patience) throws SQLException {
    settled(table, patience);
  }

  /** Fails if the stream shows that it came from another log. */
  default void requireSourceOf(StreamedTable.Shown stream) throws SQLException {
    Version newest = stream.newest();
    Version end = end().version();
    if (newest != null && !(newest.scheme().equals(end.scheme()) && !isPast(newest.parts(), end))) {
      throw new SetupException(
          ("The source database is not the one that the stream came from: its log ends at %s, and the"
                  + " stream has reached %s. Check its URL. If it was restored, declare a new epoch.")
              .formatted(end, newest));
    }
  }

  /** A version at the very end has the numbers of the end's place, and then higher ones. */
  private static boolean isPast(long[] newest, Version end) {
    int place = end.parts().length - 3;
    return Arrays.compareUnsigned(newest, 0, place, end.parts(), 0, place) > 0;
  }

  /** Gives descriptions of open transactions, each of which names the same one for its life. */
  interface OpenTransactions {
    List<String> now() throws SQLException;
  }

  /** Waits for the end of those that are open now, and for no later ones. */
  static void awaitEnd(OpenTransactions transactions, Duration patience, String advice)
      throws SQLException {
    long deadline = System.nanoTime() + patience.toNanos();
    List<String> open = new ArrayList<>(transactions.now());
    for (long pause = 500_000; !open.isEmpty(); pause = Math.min(2 * pause, 100_000_000)) {
      if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
        throw new UnavailableException(
            "Reading the source database has waited %d s for %s. %s"
                .formatted(patience.toSeconds(), open.get(0), advice));
      }
      LockSupport.parkNanos(pause);
      open.retainAll(transactions.now());
    }
  }
}
