package io.cdcsink.internal.decode;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.version.Arrival;
import io.cdcsink.internal.decode.version.RecentDeletes;
import io.cdcsink.internal.decode.version.Ties;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state that a decoder has built from the earlier records of its topic and partition. It is
 * checkpointed.
 */
public final class TopicState {
  /**
   * A fact about the producer that earlier records have shown, and that a later record may not
   * show.
   */
  public enum Trait {
    MONGO_KEYS,
    SCYLLA_CELLS,
    SCYLLA_POST_IMAGES,
    MAXWELL_POSITIONS,
    MAXWELL_MINIMAL_IMAGES
  }

  private static final int FORMAT = 1;

  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

  private final Ties ties = new Ties();
  private final RecentDeletes deletes = new RecentDeletes();

  private @Nullable String bootstrapTable;
  private @Nullable Instant bootstrapTime;

  private long snapshotLsn;
  private @Nullable Instant snapshotTime;

  private @Nullable Table table;
  private boolean manyTables;
  private @Nullable Version version;
  private @Nullable Instant sourceTime;

  // The key that the last record deleted. The checkpoint has only its digest, which is slow to
  // make.
  private byte @Nullable [] deletedKey;
  private @Nullable String restoredDeletedKey;

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public void learn(Trait trait) {
    traits.add(trait);
  }

  public void forget(Trait trait) {
    traits.remove(trait);
  }

  public Ties ties() {
    return ties;
  }

  public RecentDeletes deletes() {
    return deletes;
  }

  /** Notes that Maxwell begins to read a table. */
  public void sawBootstrapStart(Table of, Instant time) {
    bootstrapTable = of.toString();
    bootstrapTime = time;
  }

  /** When the table's bootstrap began. In a partition that was not told, its first row's time. */
  public Instant bootstrapStart(Table of, Instant rowTime) {
    if (!of.toString().equals(bootstrapTable)) {
      sawBootstrapStart(of, rowTime);
    }
    return requireNonNull(bootstrapTime);
  }

  /** Notes a PostgreSQL snapshot row. A late copy of an older one changes nothing. */
  public void sawSnapshotRow(long lsn, Instant handledAt) {
    if (snapshotTime == null || !handledAt.isBefore(snapshotTime)) {
      snapshotLsn = lsn;
      snapshotTime = handledAt;
    }
  }

  /** The LSN of the latest snapshot if the connector handled an event after it, else 0. */
  public long snapshotLsnBefore(Instant handledAt) {
    return snapshotTime == null || handledAt.isBefore(snapshotTime) ? 0 : snapshotLsn;
  }

  public @Nullable Table lastTable() {
    return table;
  }

  /** The last table of a stored state; none if the state is another format's. */
  public static Stream<Table> lastTableIn(String stored) {
    try {
      return Stream.ofNullable(parse(stored).lastTable());
    } catch (SetupException anotherFormats) {
      return Stream.empty();
    }
  }

  /** The equal table that earlier changes share, so that they can be compared by identity. */
  public Table intern(Table candidate) {
    return table != null && candidate.equals(table) ? table : candidate;
  }

  public void saw(Change change, byte @Nullable [] recordKey) {
    manyTables |=
        table != null && !table.equals(change.table()) && !FullNames.same(table, change.table());
    table = change.table();
    version = change.version();
    sourceTime = change.sourceTime();
    deletedKey = change.operation() == Operation.DELETE ? recordKey : null;
    restoredDeletedKey = null;
  }

  public void sawLoneNull(byte[] recordKey) {
    deletedKey = recordKey;
  }

  public boolean justDeleted(byte[] recordKey) {
    return deletedKey != null
        ? Arrays.equals(recordKey, deletedKey)
        : digest(recordKey).equals(restoredDeletedKey);
  }

  /** A delete just above the last change; null if there has been none. */
  public Change.@Nullable Builder deleteAfterPrevious(SourceRecord record) {
    if (manyTables) {
      throw new BadChangeException(
          "a null value stands alone on a topic of several tables, so its table is unknown");
    }
    if (table == null || version == null) {
      return null;
    }
    Version above = version.followedBy(1);
    // The key's row may have come from another partition since that change.
    boolean byOwnArrival = above.scheme().equals("offset") && record.origin() != null;
    return Change.builder(
            table, Operation.DELETE, byOwnArrival ? Arrival.version(record, 0) : above)
        .logPosition(Arrival.idOf(above))
        .sourceTime(sourceTime);
  }

  // A digest, since a key can be large or personal and this goes into the checkpoint.
  private static String digest(byte[] key) {
    return UUID.nameUUIDFromBytes(key).toString();
  }

  public @Nullable String toJson() {
    if (table == null || version == null) {
      return null;
    }
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("format", FORMAT);
    json.put("snapshotLsn", snapshotLsn);
    json.put("snapshotTime", snapshotTime);
    json.put("table", FullNames.parts(table));
    json.put("manyTables", manyTables);
    json.put("version", version.encode());
    json.put("sourceTime", sourceTime);
    json.put("deletedKey", deletedKey != null ? digest(deletedKey) : restoredDeletedKey);
    json.put("traits", traits.stream().map(Trait::name).toList());
    json.put("ties", ties.encode());
    json.put("deletes", deletes.encode());
    json.put("bootstrapTable", bootstrapTable);
    json.put("bootstrapTime", bootstrapTime);
    return Json.of(json).text();
  }

  public static TopicState parse(@Nullable String text) {
    var state = new TopicState();
    if (text == null) {
      return state;
    }
    try {
      JsonSlice json = StoredJson.parse(text, FORMAT, "The checkpoint's format state");
      List<String> name =
          Fields.required(json, "table").values().stream().map(JsonSlice::text).toList();
      state.snapshotLsn = Fields.requiredNumber(json, "snapshotLsn");
      state.snapshotTime = instant(json.text("snapshotTime"));
      state.table = FullNames.fromParts(name);
      state.manyTables = Boolean.parseBoolean(json.text("manyTables"));
      state.version = Version.decode(Fields.required(json, "version").text());
      state.sourceTime = instant(json.text("sourceTime"));
      state.restoredDeletedKey = json.text("deletedKey");
      state.ties.restore(Fields.array(json, "ties"));
      state.deletes.restore(Fields.array(json, "deletes"));
      state.bootstrapTable = json.text("bootstrapTable");
      state.bootstrapTime = instant(json.text("bootstrapTime"));
      JsonSlice traits = json.get("traits");
      if (traits != null) {
        traits.values().forEach(trait -> state.learn(Trait.valueOf(trait.text())));
      }
      return state;
    } catch (SetupException newer) {
      throw newer;
    } catch (RuntimeException e) {
      throw new SetupException(
          "The checkpoint's format state is damaged, or is another format's. Reset the checkpoint:\n  cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes",
          e);
    }
  }

  private static @Nullable Instant instant(@Nullable String text) {
    return text == null ? null : Instant.parse(text);
  }
}
