package io.cdcsink.operations.internal.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.cdcsink.change.Version;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Waits until a running pipeline has applied the changes that a read of the source has shown. */
public final class StreamLag {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration STALLED = Duration.ofSeconds(60);

  /** A connector that has sent nothing newer for this long is taken to have sent everything. */
  private static final Duration QUIET = Duration.ofSeconds(5);

  /**
   * In its place once the connector has gone quiet, or a copy with many wrong rows would take
   * hours.
   */
  private static final Duration STILL_QUIET = Duration.ofSeconds(1);

  /** The last record of a partition can be a transaction's marker, or a tombstone. */
  private static final int LAST_RECORDS = 4;

  private final SourceSession session;
  private Map<String, Long> seenEnds = Map.of();
  private @Nullable Version newestInLog;
  private boolean isStalled;
  private boolean isIdle;

  public StreamLag(SourceSession session) {
    this.session = session;
  }

  /** Whether a running pipeline has failed to catch up. It then counts as stopped. */
  public boolean isStalled() {
    return isStalled;
  }

  /** False, at once, if no pipeline runs that could still change the copies. */
  public boolean awaitPassing(Version version) {
    SourceCheckpoints source = session.source();
    boolean isOfDocuments = session.pipeline().isSecondStage();
    if ((source == null && !isOfDocuments) || isStalled || !session.isRunning()) {
      return false;
    } else if (source == null) {
      isStalled =
          !requireNonNull(session.pipeline().firstStage().documents()).awaitDelivery(STALLED);
      return !isStalled;
    }
    if (source instanceof SourceLog log) {
      awaitConnector(log, version);
    }
    Map<String, Long> ends = Map.of();
    Map<String, Long> last = Map.of();
    long movedAt = System.nanoTime();
    for (; ; Pace.pause(POLL)) {
      Map<String, Checkpoint> checkpoints = session.checkpoints();
      // A first snapshot has no checkpoint until it ends.
      boolean hasBegun = !checkpoints.isEmpty() || source instanceof SourceLog;
      ends = ends.isEmpty() && hasBegun ? offsets(source.ends(checkpoints)) : ends;
      Map<String, Long> reached =
          new HashMap<>(Logs.offsets(Logs.extents(source), SourceLog.Extent::first));
      checkpoints.forEach(
          (partition, checkpoint) -> reached.put(partition, checkpoint.position().offset()));
      if (hasBegun
          && ends.entrySet().stream()
              .allMatch(end -> reached.getOrDefault(end.getKey(), -1L) >= end.getValue())) {
        return true;
      }
      movedAt = reached.equals(last) ? movedAt : System.nanoTime();
      last = reached;
      isStalled = System.nanoTime() - movedAt > STALLED.toNanos();
      if (isStalled || !session.isRunning()) {
        return false;
      }
      session.pace().progress().at("waiting for the pipeline", 0);
    }
  }

  private static Map<String, Long> offsets(Map<String, Position> positions) {
    return positions.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, e -> e.getValue().offset()));
  }

  /** Waits until the log has the changes up to a version, or the connector has gone quiet. */
  void awaitConnector(SourceLog log, Version version) {
    for (long movedAt = System.nanoTime();
        System.nanoTime() - movedAt < (isIdle ? STILL_QUIET : QUIET).toNanos();
        Pace.pause(POLL)) {
      Version before = newestInLog;
      readLastRecords(log, version);
      if (!Objects.equals(before, newestInLog)) {
        movedAt = System.nanoTime();
        isIdle = false;
      }
      if (newestInLog != null && newestInLog.compareTo(version) >= 0) {
        return;
      }
    }
    isIdle = true;
  }

  private void readLastRecords(SourceLog log, Version wanted) {
    List<SourceLog.Extent> extents = log.extents();
    Map<String, Long> from =
        Logs.offsets(
            extents,
            e -> Math.max(seenEnds.getOrDefault(e.partition(), e.first()), e.end() - LAST_RECORDS));
    seenEnds = Logs.offsets(extents, SourceLog.Extent::end);
    LogDecoder decoder = session.pipeline().decoder();
    log.read(
        from,
        seenEnds,
        page -> {
          decoder.decode(
              page,
              decoded ->
                  decoded
                      .changes()
                      .forEach(
                          change -> {
                            Version version = change.version();
                            if (version.isComparableTo(wanted)
                                && (newestInLog == null
                                    || (version.isComparableTo(newestInLog)
                                        && version.compareTo(newestInLog) > 0))) {
                              newestInLog = version;
                            }
                          }));
          return true;
        });
  }
}
