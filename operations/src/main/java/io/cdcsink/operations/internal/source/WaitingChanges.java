package io.cdcsink.operations.internal.source;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.SourceLog;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The changes that wait in the log for a stopped pipeline. None are known if the source has no log
 * to read, and none wait if the pipeline has no checkpoint or would stop for a gap.
 */
public final class WaitingChanges implements AutoCloseable {
  private final SourceSession session;
  private final StreamLag lag;
  private final Map<String, Checkpoint> checkpoints;
  private final @Nullable SourceLog log;
  private final Scratch scratch = new Scratch();
  private Map<String, Long> notedUpTo = Map.of();

  /** Call it before any copy is read. */
  public WaitingChanges(SourceSession session, StreamLag lag) {
    this.session = session;
    this.lag = lag;
    checkpoints = session.checkpoints();
    log =
        session.source() instanceof SourceLog readable
                && !checkpoints.isEmpty()
                && readable.gaps(checkpoints).isEmpty()
            ? readable
            : null;
    scratch.update("CREATE TEMP TABLE waiting (tbl, key, version, PRIMARY KEY (tbl, key))");
  }

  /** Whether the log can tell which changes wait. A pipeline that is stuck excuses no row. */
  public boolean areKnown() {
    return log != null && !lag.isStalled();
  }

  /** Takes in the changes up to a version, once the connector has sent them. */
  public void readUpTo(Version version) {
    if (log != null) {
      lag.awaitConnector(log, version);
      notedUpTo = read(log, notedUpTo, this::note);
    }
  }

  private void note(Change change) {
    scratch.update(
        "INSERT INTO waiting VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET version = max(version, excluded.version)",
        change.table().toString(),
        change.key().id(),
        change.version().encode());
  }

  /** Whether a change to the row waits that is newer than the copy's guard. */
  public boolean hasNewer(Change row, @Nullable Guard guard) {
    return scratch.count(
            "SELECT count(*) FROM waiting WHERE tbl = ? AND key = ? AND version > ?",
            row.table().toString(),
            row.key().id(),
            guard == null ? "" : guard.version().encode())
        > 0;
  }

  /** Visits the deletes up to a version, once the connector has sent them. */
  public void forEachDelete(Version version, Consumer<Change> visitor) {
    if (log != null) {
      lag.awaitConnector(log, version);
      read(
          log,
          Map.of(),
          change -> {
            if (change.operation() == Operation.DELETE) {
              visitor.accept(change);
            }
          });
    }
  }

  /** Reads from these offsets, or else from the checkpoints, and gives the ends that it reached. */
  private Map<String, Long> read(SourceLog log, Map<String, Long> from, Consumer<Change> visitor) {
    var extents = log.extents();
    Map<String, Long> ends = Logs.offsets(extents, SourceLog.Extent::end);
    LogDecoder decoder = session.pipeline().decoder();
    log.read(
        Logs.offsets(extents, each -> from.getOrDefault(each.partition(), checkpointOf(each))),
        ends,
        page -> {
          decoder.decode(page, decoded -> decoded.changes().forEach(visitor));
          return true;
        });
    return ends;
  }

  private long checkpointOf(SourceLog.Extent extent) {
    Checkpoint checkpoint = checkpoints.get(extent.partition());
    return Math.max(extent.first(), checkpoint == null ? 0 : checkpoint.position().offset());
  }

  @Override
  public void close() {
    scratch.close();
  }
}
