package io.cdcsink.debezium.internal.slot;

import io.cdcsink.debezium.internal.catalog.Captured;
import io.cdcsink.failure.UnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Waits for the transactions that are writing to some tables. What they wrote before a table was
 * published is not streamed, so it has to be in the snapshot. A lock would hold up the application.
 */
public final class OpenWriters {
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final int CHECKS = 300;

  private static final String WRITERS =
      """
      WITH RECURSIVE tables AS (
        SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE nspname || '.' || relname = ANY ($1::text[])
        UNION SELECT inhrelid FROM pg_inherits JOIN tables ON inhparent = tables.oid)
      SELECT DISTINCT coalesce('server process ' || pid, 'a prepared transaction')
        || ' (' || virtualtransaction || ')'
      FROM pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()
      WHERE granted AND mode = 'RowExclusiveLock' AND relation IN (TABLE tables)
      """;

  private OpenWriters() {}

  /** It blocks. */
  public static void await(SlotDatabase database, List<Captured> tables, BooleanSupplier givenUp) {
    Object names = tables.stream().map(Captured::name).toArray(String[]::new);
    List<String> open = database.texts(WRITERS, names);
    for (int checks = 0; !open.isEmpty() && !givenUp.getAsBoolean(); checks++) {
      if (checks == CHECKS) {
        throw new UnavailableException(
            "A snapshot waits for %s, which is writing to its tables".formatted(open.get(0)));
      }
      LockSupport.parkNanos(PAUSE.toNanos());
      open = database.texts(WRITERS, names).stream().filter(open::contains).toList();
    }
  }
}
