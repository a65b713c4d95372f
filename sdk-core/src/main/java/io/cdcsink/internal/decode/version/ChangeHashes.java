package io.cdcsink.internal.decode.version;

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
public record ChangeHashes(int key, Operation operation, int before, int after) {

  /** The hashes of a change to the row with this record key. */
  public static ChangeHashes of(
      Table table,
      byte @Nullable [] recordKey,
      Operation operation,
      @Nullable JsonSlice before,
      @Nullable JsonSlice after) {
    int key = 31 * table.name().hashCode() + Arrays.hashCode(recordKey);
    return new ChangeHashes(key, operation, hash(before), hash(after));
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
