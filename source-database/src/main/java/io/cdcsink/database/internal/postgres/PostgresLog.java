package io.cdcsink.database.internal.postgres;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.database.internal.server.Log;
import io.cdcsink.database.internal.server.Sql;
import io.cdcsink.database.internal.server.Stamp;
import io.debezium.relational.TableId;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Places in PostgreSQL's log. A change has the place where it was written, not its commit's. */
record PostgresLog(Sql sql) implements Log {
  private static final String ADVICE = "Let that transaction end, and try again.";
  private static final String WRITERS =
      """
      WITH RECURSIVE tables AS (
        SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE nspname = ? AND relname = ?
        UNION SELECT inhrelid FROM pg_inherits JOIN tables ON inhparent = tables.oid)
      SELECT DISTINCT coalesce('the open transaction of server process ' || pid,
          'a prepared transaction') || ' (' || virtualtransaction || ')'
      FROM pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()
      WHERE granted AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
        AND relation IN (TABLE tables)
      """;

  /** After a crash, the places past the flushed one would be given to new changes. */
  @Override
  public Stamp settled(TableId table, Duration patience) throws SQLException {
    Stamp stamp = at("pg_current_wal_flush_lsn()");
    String advice = "It is writing to " + table + ". " + ADVICE;
    Log.awaitEnd(() -> sql.texts(WRITERS, table.schema(), table.table()), patience, advice);
    // A transaction that was prepared meanwhile has another name now.
    Log.awaitEnd(
        () -> sql.texts(WRITERS + " AND pid IS NULL", table.schema(), table.table()),
        patience,
        advice);
    return stamp;
  }

  /**
   * Every transaction below a snapshot's xmin has ended. A grant of columns does not cover xmin.
   */
  @Override
  public String mayChangeFromNow(TableId table) throws SQLException {
    String oldestRunning =
        """
      SELECT txid_snapshot_xmin(txid_current_snapshot()) % 4294967296
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE nspname = ? AND relname = ? AND relkind IN ('r', 'p') AND has_table_privilege(c.oid, 'SELECT')
      """;
    return sql.texts(oldestRunning, table.schema(), table.table()).stream()
        .map(xid -> "age(t.xmin) <= age('" + Long.parseLong(xid) + "'::xid)")
        .findAny()
        .orElse("TRUE");
  }

  @Override
  public Stamp end() throws SQLException {
    return at("pg_current_wal_insert_lsn()");
  }

  /** A commit is streamed before it can be seen, for as long as it waits for a standby. */
  @Override
  public void awaitVisible(Change change, TableId table, Duration patience) throws SQLException {
    String id = change.transactionId();
    if (id == null || !id.matches("\\d{1,18}")) {
      settled(table, patience);
      return;
    }
    String running =
        "SELECT 'transaction ' || transactionid FROM pg_locks WHERE transactionid::text = ?";
    String xid = String.valueOf(Long.parseLong(id) & 0xffffffffL);
    Log.awaitEnd(() -> sql.texts(running, xid), patience, ADVICE);
  }

  private Stamp at(String function) throws SQLException {
    List<String> now =
        sql.rows(
                "SELECT %s - '0/0', (extract(epoch FROM clock_timestamp()) * 1000)::bigint"
                    .formatted(function))
            .get(0);
    return new Stamp(
        Version.of("pg", Long.parseUnsignedLong(now.get(0)), 0, 0, 0),
        Instant.ofEpochMilli(Long.parseLong(now.get(1))),
        "\"connector\":\"postgresql\",\"lsn\":" + now.get(0));
  }
}
