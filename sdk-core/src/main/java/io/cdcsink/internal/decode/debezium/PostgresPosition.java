package io.cdcsink.internal.decode.debezium;

import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL change's place in the log. {@code lsn} alone does not order a key's changes, since
 * it is where a change was logged, not where it committed; docs/formats.md has the cases.
 */
record PostgresPosition(long lastCommitLsn, long lsn) {
  private static final String SCHEME = "pg";
  // How the connector begins a sequence. Reading on from here saves parsing it as JSON.
  private static final String USUAL_START = "\"[\\\"";

  static PostgresPosition of(JsonSlice source) {
    JsonSlice text = source.get("sequence");
    long usual = text == null ? -1 : text.smallNumberAfter(USUAL_START, '\\');
    long lsn = source.smallNumber("lsn");
    return usual >= 0 && lsn >= 0 ? new PostgresPosition(usual, lsn) : parse(source, text, usual);
  }

  private static PostgresPosition parse(JsonSlice source, @Nullable JsonSlice text, long usual) {
    JsonSlice ownLsn = source.get("lsn");
    if (usual >= 0 && ownLsn != null) {
      return new PostgresPosition(usual, Fields.number(ownLsn, "source.lsn"));
    }
    JsonSlice sequence = text == null ? null : parseSequence(text.text());
    // Incremental snapshot rows have their lsn in the sequence only.
    JsonSlice lsn = ownLsn != null || sequence == null ? ownLsn : sequence.value(1);
    if (lsn == null || lsn.isNull()) {
      throw new BadChangeException(
          "the record has no version: source.lsn is null, and source.sequence does not give it");
    }
    long lastCommitLsn =
        sequence == null || sequence.value(0).isNull()
            ? 0
            : Fields.number(sequence.value(0), "source.sequence");
    return new PostgresPosition(lastCommitLsn, Fields.number(lsn, "source.lsn"));
  }

  private static JsonSlice parseSequence(String text) {
    try {
      JsonSlice sequence = JsonSlice.parse(text);
      if (sequence.isArray() && sequence.size() == 2) {
        return sequence;
      }
    } catch (BadChangeException notJson) {
      // Reported below, by the field's name.
    }
    throw new BadChangeException("source.sequence is not a pair of LSNs");
  }

  /** {@code handledAt} is the envelope's top-level time, which is new on each replay. */
  Version version(
      Operation operation, JsonSlice source, @Nullable Instant handledAt, TopicState state) {
    if (operation == Operation.SNAPSHOT
        && !"incremental".equalsIgnoreCase(source.text("snapshot"))) {
      if (handledAt != null) {
        state.sawSnapshotRow(lsn, handledAt);
      }
      return Version.of(SCHEME, lsn, 0, 0, 0);
    }
    long position = max(lastCommitLsn, lsn);
    // A transaction open across a snapshot has lower LSNs than the snapshot rows it must replace.
    long snapshot = handledAt == null ? 0 : state.snapshotLsnBefore(handledAt);
    return Version.of(SCHEME, max(position, snapshot), 1, position, lsn);
  }

  private static long max(long one, long other) {
    return Long.compareUnsigned(one, other) >= 0 ? one : other;
  }
}
