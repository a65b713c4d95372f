package io.cdcsink.debezium.internal.engine;

import io.cdcsink.debezium.internal.slot.Progress;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * The rows that a stretch of the log deletes. A snapshot that was taken during that stretch may
 * lack them, and then their partial changes have no row to merge into. Those can be left out, since
 * the delete follows. One engine fills this, and the next one asks it.
 */
public final class LaterDeletes {
  private static final int MAX_KEYS = 100_000;

  public final long until;
  private final Progress from;
  private final Set<String> tables;

  /** By a row's key, whose schema names its table, or for a truncate by the table's name. */
  private final Map<Object, Long> lastDelete = new HashMap<>();

  private volatile boolean complete;

  public LaterDeletes(Progress from, long until) {
    this.from = from;
    this.until = until;
    tables = from.coverage().replayed();
    complete = tables.isEmpty();
  }

  /** The stretch must reach past the cause of every snapshot, so no new one may have come up. */
  public boolean serves(Progress start) {
    return start.lsn() == from.lsn() && start.coverage().hasSameTablesAs(from.coverage());
  }

  public boolean isComplete() {
    return complete;
  }

  void complete() {
    complete = true;
  }

  void note(String table, String operation, SourceRecord event) {
    Object removed = operation.equals("t") ? table : operation.equals("d") ? event.key() : null;
    if (removed != null && tables.contains(table) && lastDelete.size() < MAX_KEYS) {
      lastDelete.put(removed, lsn(event));
    }
  }

  /** A row's lock keeps its changes in the order of their LSNs. */
  boolean follow(String table, SourceRecord event) {
    return tables.contains(table)
        && Math.max(lastDelete.getOrDefault(table, 0L), lastDelete.getOrDefault(event.key(), 0L))
            > lsn(event);
  }

  private static long lsn(SourceRecord event) {
    return Pager.number(event.sourceOffset(), "lsn");
  }
}
