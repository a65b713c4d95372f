package io.cdcsink.operations.internal.sweep;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.operations.Progress;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.source.SourceLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The keys of a log whose newest change is below a complete snapshot of their table. Changes count
 * before any filter or mapping, so a row whose snapshot row was filtered or became a dead letter is
 * no ghost.
 */
public final class Ghosts implements AutoCloseable {
  /** A snapshot's last row can reach its partition before earlier rows reach theirs. */
  private static final Duration PARTITION_SKEW = Duration.ofSeconds(2);

  private final Scratch scratch = new Scratch();
  private final Spool spool = new Spool(scratch, "log");
  private final Snapshots snapshots = new Snapshots();
  private final Map<Table, Change> firstChanges = new HashMap<>();
  private long records;
  private long undecodable;

  public void read(PipelineView pipeline, SourceLog log, Progress progress) {
    scratch.update("CREATE TEMP TABLE undecodable (position PRIMARY KEY)");
    LogDecoder decoder = pipeline.decoder();
    Map<String, Long> offsets = new HashMap<>();
    long total = log.extents().stream().mapToLong(each -> each.end() - each.first()).sum();
    for (long before = -1; before < snapshots.seen(); ) {
      Pace.pause(before < 0 ? Duration.ZERO : PARTITION_SKEW);
      before = snapshots.seen();
      Logs.readOn(
          log,
          offsets,
          page -> {
            decoder.decode(page, this::add);
            records += page.records().size();
            progress.at("reading the log", records, total);
          });
      before = offsets.size() > 1 ? before : snapshots.seen();
    }
  }

  private void add(LogDecoder.Decoded decoded) {
    byte[] key = decoded.record().key();
    String position =
        key == null ? "" : decoded.record().topic() + " " + UUID.nameUUIDFromBytes(key);
    if (decoded.failure() != null) {
      undecodable++;
      scratch.update("INSERT OR IGNORE INTO undecodable VALUES (?)", position);
    }
    for (Change change : decoded.changes()) {
      snapshots.see(change);
      firstChanges.putIfAbsent(change.table(), change);
      try {
        spool.add(change, position);
      } catch (BadChangeException undecodableRow) {
        spool.add(
            change.toBuilder()
                .before(null)
                .after(change.after() == null ? null : change.key().columns())
                .build(),
            position);
      }
    }
  }

  public long records() {
    return records;
  }

  public Map<Table, Snapshots.Snapshot> snapshots() {
    return snapshots.newestComplete();
  }

  /** A change of the table with its envelope, which the spooled ones lack. */
  public Change sample(Table table) {
    return requireNonNull(firstChanges.get(table));
  }

  /** Whether every record's key is known. */
  public boolean knowsAllKeys() {
    return undecodable == 0;
  }

  /** Visits each ghost's newest change, in batches. */
  public void forEach(Table table, Version snapshot, Consumer<List<Change>> visitor) {
    try (var batches = new Batches<>(visitor)) {
      spool.forEachNewest(
          table,
          newest -> {
            Change change = newest.change();
            if (change.after() != null
                && !spool.isTruncated(change)
                && change.version().isComparableTo(snapshot)
                && change.version().compareTo(snapshot) < 0
                && scratch.count(
                        "SELECT count(*) FROM undecodable WHERE position = ?", newest.position())
                    == 0) {
              batches.add(change, newest.bytes());
            }
          });
    }
  }

  /** Visits the newest change of each of the table's keys, in batches. */
  public void forEachKey(Table table, Consumer<List<Change>> visitor) {
    try (var batches = new Batches<>(visitor)) {
      spool.forEachNewest(table, newest -> batches.add(newest.change(), newest.bytes()));
    }
  }

  public List<String> caveats() {
    List<String> caveats = new ArrayList<>();
    if (snapshots().isEmpty()) {
      caveats.add(
          "The log has no complete snapshot at one log position. An incremental snapshot does not count, since the log does not show where it ends.");
    }
    snapshots
        .cutShort()
        .forEach(
            table ->
                caveats.add(
                    "The newest snapshot of %s has no end in the log, and does not count."
                        .formatted(table)));
    if (undecodable > 0) {
      caveats.add(
          "%d records could not be decoded. Rows with their keys, and rows that the log no longer has, are left alone."
              .formatted(undecodable));
    }
    return caveats;
  }

  @Override
  public void close() {
    scratch.close();
  }
}
