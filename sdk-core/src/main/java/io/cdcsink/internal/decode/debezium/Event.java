package io.cdcsink.internal.decode.debezium;

import io.cdcsink.change.Operation;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's metadata about a change, whether in an envelope or beside a flattened row.
 *
 * @param handledAt when the connector handled it, which is new on each replay
 */
record Event(
    Message message,
    Operation operation,
    JsonSlice source,
    @Nullable JsonSlice transaction,
    @Nullable Instant handledAt) {

  /**
   * Whether a snapshot read the row before streaming began. Old MySQL snapshots are marked as
   * inserts.
   */
  boolean isFromInitialSnapshot() {
    String snapshot = Fields.textOrEmpty(source, "snapshot").toLowerCase(Locale.ROOT);
    return operation == Operation.SNAPSHOT
        ? !snapshot.equals("incremental")
        : snapshot.equals("true") || snapshot.equals("last");
  }

  /**
   * The event's place in its transaction, from 1; 0 unless the connector provides transaction
   * metadata.
   */
  long totalOrder() {
    return transaction == null ? 0 : Fields.numberOrZero(transaction, "total_order");
  }

  /** Null if the event gives no time, as in Flink CDC's snapshots, which write 0. */
  @Nullable Instant sourceTime() {
    Instant time = Fields.epochTime(source);
    return Instant.EPOCH.equals(time) ? null : time;
  }

  @Nullable String transactionId() {
    String id = source.text("txId");
    id = id == null && transaction != null ? transaction.text("id") : id;
    return id == null ? source.text("gtid") : id;
  }
}
