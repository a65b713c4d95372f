package io.cdcsink.iceberg.internal.commit;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.iceberg.internal.catalog.DataFiles;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.iceberg.internal.column.Fields;
import io.cdcsink.iceberg.internal.marks.CommitId;
import io.cdcsink.iceberg.internal.marks.Commits;
import io.cdcsink.iceberg.internal.stage.StagedTable;
import io.cdcsink.sink.Staging;
import java.util.BitSet;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Appends one table's staged changes that its history lacks. The append succeeds only on top of the
 * snapshot in which replays were looked for. So whatever became of an earlier attempt, and whoever
 * else writes, no change is added twice. Call {@link #run} again after a failure.
 */
public final class TableCommit {
  private static final int ATTEMPTS = 10;
  private static final long SEQUENCES_PER_COMMIT = 1_000_000_000L;

  private final Warehouse warehouse;
  private final StagedTable staged;
  private final Commits commits;
  private Replays replays;
  private @Nullable CommitId searched;

  /** Kept between attempts, so that an outage does not leave a file for each. */
  private @Nullable DataFile file;

  public TableCommit(Warehouse warehouse, StagedTable staged, Commits commits) {
    this.warehouse = warehouse;
    this.staged = staged;
    this.commits = commits;
    replays = new Replays(staged);
  }

  /** Returns the indexes of the changes that were there already. */
  public BitSet run(Staging.@Nullable VersionCheck check) {
    for (int attempt = 1; staged.size() > 0; attempt++) {
      try {
        attempt(check);
        break;
      } catch (CommitFailedException | ValidationException conflict) {
        if (attempt == ATTEMPTS) {
          throw conflict;
        }
      }
    }
    return replays.found();
  }

  private void attempt(Staging.@Nullable VersionCheck check) {
    Table table = HistoryTables.open(warehouse, staged);
    commits.checkBeforeAppending(staged.target(), table);
    if (searched != null && !searched.isIn(table)) {
      replays = new Replays(staged);
      file = null;
    }
    CommitId base = CommitId.of(table);
    searched = base;
    replays.findIn(warehouse, table);
    int fresh = staged.size() - replays.found().cardinality();
    if (file != null && file.recordCount() != fresh) {
      // With no fresh change left, the file may be in the table through an attempt that seemed to
      // fail.
      if (fresh > 0 && !replays.hasRead(file)) {
        table.io().deleteFile(file.location());
      }
      file = null;
    }
    if (fresh > 0) {
      if (file == null) {
        if (check != null) {
          new VersionWatch(staged, replays.found(), check).run(warehouse, table);
        }
        Fields.evolve(table, staged.slots());
        file = write(table);
      }
      commits.add(staged.target(), append(table, base, file));
      HistoryTables.expireSnapshots(warehouse, table);
    } else {
      commits.add(staged.target(), base);
    }
  }

  private DataFile write(Table table) {
    long commitNumber = ((HasTableOperations) table).operations().current().nextSequenceNumber();
    var rows = new HistoryRows(table.schema(), staged.slots(), commitNumber * SEQUENCES_PER_COMMIT);
    return DataFiles.write(
        table,
        out ->
            staged.forEach(
                change -> {
                  if (!replays.found().get(change.index())) {
                    out.accept(rows.of(change));
                  }
                }));
  }

  private CommitId append(Table table, CommitId base, DataFile data) {
    AppendFiles append =
        table
            .newAppend()
            .appendFile(data)
            .scanManifestsWith(warehouse.pool())
            .writeManifestsWith(warehouse.pool(), 1)
            .validateWith(ancestors -> base.isFirstOf(ancestors.iterator()));
    // Asked of the append, since the table may have moved on by the time that it is read again.
    Snapshot snapshot = append.apply();
    append.commit();
    return CommitId.of(table, requireNonNullElse(table.snapshot(snapshot.snapshotId()), snapshot));
  }
}
