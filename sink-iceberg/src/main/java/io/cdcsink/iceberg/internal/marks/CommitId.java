package io.cdcsink.iceberg.internal.marks;

import java.util.Iterator;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * One state of a history.
 *
 * @param sequence the snapshot's sequence number; 0 for a table with no snapshot
 */
public record CommitId(String tableUuid, long sequence, long snapshotId) {

  public static CommitId of(Table table) {
    return of(table, table.currentSnapshot());
  }

  public static CommitId of(Table table, @Nullable Snapshot snapshot) {
    String uuid = table.uuid().toString();
    return snapshot == null
        ? new CommitId(uuid, 0, 0)
        : new CommitId(uuid, snapshot.sequenceNumber(), snapshot.snapshotId());
  }

  static CommitId decode(String text) {
    String[] parts = text.split("/", -1);
    return new CommitId(parts[0], Long.parseLong(parts[1]), Long.parseLong(parts[2]));
  }

  String encode() {
    return tableUuid + "/" + sequence + "/" + snapshotId;
  }

  public boolean isFirstOf(Iterator<Snapshot> ancestors) {
    return ancestors.hasNext() ? ancestors.next().snapshotId() == snapshotId : sequence == 0;
  }

  /** False if the table has since been dropped, emptied, or rolled back to before this state. */
  public boolean isIn(@Nullable Table table) {
    if (table == null || !table.uuid().toString().equals(tableUuid)) {
      return false;
    } else if (sequence == 0) {
      return true;
    }
    Snapshot oldest = null;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if ("0".equals(snapshot.summary().get("total-records"))) {
        return false;
      } else if (snapshot.sequenceNumber() <= sequence) {
        return snapshot.snapshotId() == snapshotId;
      }
      oldest = snapshot;
    }
    return oldest != null && oldest.parentId() != null; // the rest of the line has expired
  }
}
