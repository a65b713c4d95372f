package io.cdcsink.internal.revision;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tables that one partition has carried, and what shaped their rows. Not thread-safe. */
public final class CarriedTables {
  private static final int MAX_TABLES = 10_000;

  private final Revision revision;
  private final Map<Table, Digests.Entry> tables = new HashMap<>();
  private final Map<Table, Digests.Entry> seenInThisRun = new HashMap<>();
  private @Nullable Json digests;

  /** The checkpoint must have no {@link Revision#differences}. */
  public CarriedTables(Revision revision, @Nullable Checkpoint checkpoint) {
    this.revision = revision;
    if (checkpoint != null) {
      tables.putAll(revision.adopt(checkpoint, revision.sinkNames()).tables());
    }
  }

  /** Takes note of a change, as it was decoded, that is on its way to the sinks. */
  public void saw(Change change) {
    Table table = change.table();
    Digests.Entry current = seenInThisRun.get(table);
    if (current != null && (current.partial() || !change.isPartial())) {
      return;
    }
    Digests.Entry before = tables.get(table);
    if (before == null && tables.size() >= MAX_TABLES) {
      return;
    }
    boolean hasKey = change.operation() != Operation.TRUNCATE;
    String knownKey = before == null ? "" : before.recordKey();
    String recordKey = hasKey ? Revision.digestOfKey(change.key().columns().columns()) : knownKey;
    boolean partial = change.isPartial() || (before != null && before.partial());
    var now = new Digests.Entry(recordKey, partial, revision.digestsBySink(table, recordKey));
    if (hasKey) {
      seenInThisRun.put(table, now);
    }
    if (!now.equals(before)) {
      tables.put(table, now);
      digests = null;
    }
  }

  /** As of now, for {@link Checkpoint#withDigests}. */
  public Json digests() {
    if (digests == null) {
      digests = new Digests(tables).toJson();
    }
    return digests;
  }
}
