package io.cdcsink.internal.decode;

import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.internal.json.JsonSlice;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A change as hashes, which are the same on each replay and can go into a checkpoint.
 *
 * @param before 0 for no row, as for {@code after}
 */
public record RowEvent(int key, Operation operation, int before, int after) {

  public static RowEvent of(Message message, Table table, Operation operation) {
    JsonSlice payload = message.payload();
    int key = 31 * table.name().hashCode() + Arrays.hashCode(message.record().key());
    return new RowEvent(key, operation, hash(payload.get("before")), hash(payload.get("after")));
  }

  /** For a record that has one row and no envelope. */
  public static RowEvent ofRow(Message message, Table table, Operation operation, JsonSlice row) {
    int key = of(message, table, operation).key;
    return operation.isUpsert()
        ? new RowEvent(key, operation, 0, hash(row))
        : new RowEvent(key, operation, hash(row), 0);
  }

  private static int hash(@Nullable JsonSlice row) {
    if (row == null) {
      return 0;
    }
    var checksum = new CRC32C();
    row.addTo(checksum);
    return (int) checksum.getValue();
  }

  String rows() {
    return Integer.toHexString(before) + "-" + Integer.toHexString(after);
  }
}
