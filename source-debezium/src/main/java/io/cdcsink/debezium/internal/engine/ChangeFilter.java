package io.cdcsink.debezium.internal.engine;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;

import io.cdcsink.debezium.internal.catalog.Captured;
import io.cdcsink.debezium.internal.catalog.Coverage.Snapshot;
import io.cdcsink.debezium.internal.values.Irregular;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Holds back the streamed changes that would harm a copy, and notes which snapshots mend it. */
public final class ChangeFilter {
  private static final int MAX_KEYS = 100_000;

  private final Map<String, Captured> tables;
  private final Map<String, Snapshot> due;
  private final LaterDeletes deletes;
  private final Map<String, Snapshot> needed = new HashMap<>();

  /** Digests of the deferrable keys that this transaction has made. */
  private final Set<Integer> madeKeys = new HashSet<>();

  private long previousCommit;

  /** Until the deletes are complete, it only notes them and passes nothing. */
  public ChangeFilter(List<Captured> tables, Map<String, Snapshot> due, LaterDeletes deletes) {
    this.deletes = deletes;
    this.tables = tables.stream().collect(toMap(Captured::name, identity()));
    this.due = due;
  }

  public Map<String, Snapshot> needed() {
    return Map.copyOf(needed);
  }

  public void end() {
    deletes.complete();
  }

  /** {@code lastCommit} tells one transaction from the next. */
  boolean passes(SourceRecord event, long lastCommit) {
    // A transform of the user's may have taken the envelope off.
    if (!(event.value() instanceof Struct change)
        || change.schema().field("source") == null
        || change.schema().field("op") == null
        || !(change.get("source") instanceof Struct source)) {
      return deletes.isComplete();
    }
    String name = source.get("schema") + "." + source.get("table");
    Captured table = tables.get(name);
    String operation = change.getString("op");
    if (!deletes.isComplete()) {
      deletes.note(name, operation, event);
      return false;
    } else if (due.get(name) == Snapshot.FIRST) {
      return false;
    } else if (table == null || operation.equals("t")) {
      return true;
    } else if (table.alwaysKeyed() && !hasWholeKey(event, table)) {
      // The key or the replica identity was another when this was logged.
      needed.put(name, Snapshot.AFTER_TRUNCATE);
      return false;
    } else if (table.deferrable() && mayDeleteAnotherRow(event, operation, lastCommit)) {
      needed.putIfAbsent(name, Snapshot.AGAIN);
    }
    // Until its snapshot, a copy may lack the row that a partial change is merged into.
    return !(due.containsKey(name) || needed.containsKey(name) || deletes.follow(name, event))
        || !(change.get("after") instanceof Struct row && Irregular.hasUnchangedValue(row));
  }

  private static boolean hasWholeKey(SourceRecord event, Captured table) {
    if (!(event.key() instanceof Struct key)) {
      return false;
    }
    List<Field> fields = key.schema().fields();
    for (int i = 0; i < table.key().size(); i++) {
      if (i == fields.size() || key.get(fields.get(i)) == null) {
        return false;
      }
    }
    return true;
  }

  /** Two rows that share a key must part before the commit, which deletes a key made before. */
  private boolean mayDeleteAnotherRow(SourceRecord event, String operation, long lastCommit) {
    if (lastCommit != previousCommit) {
      previousCommit = lastCommit;
      madeKeys.clear();
    }
    int key = Objects.hashCode(event.key());
    boolean overflowed = madeKeys.size() == MAX_KEYS;
    if (operation.equals("c") && !overflowed) {
      madeKeys.add(key);
    }
    return operation.equals("d") && (overflowed || madeKeys.contains(key));
  }
}
