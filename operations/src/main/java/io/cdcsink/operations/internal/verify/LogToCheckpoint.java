package io.cdcsink.operations.internal.verify;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Schema;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.operations.Progress;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceLog;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A pipeline's log in two parts: what its sinks have finished, and what they may be writing. */
final class LogToCheckpoint {
  private final PipelineView pipeline;
  private final SourceLog log;
  private final List<String> caveats;
  private final Progress progress;
  private final LogDecoder decoder;
  private final Map<String, Long> firsts;
  private final Map<String, Long> settled = new HashMap<>();
  private boolean whole = true;
  private long records;
  private long unreadable;
  private boolean hasUndecodable;

  LogToCheckpoint(PipelineView pipeline, SourceLog log, List<String> caveats, Progress progress) {
    this.pipeline = pipeline;
    this.log = log;
    this.caveats = caveats;
    this.progress = progress;
    decoder = pipeline.decoder();
    Map<String, Checkpoint> checkpoints =
        requireNonNullElse(Logs.checkpoints(pipeline, log), Map.of());
    List<SourceLog.Extent> extents = log.extents();
    firsts = Logs.offsets(extents, SourceLog.Extent::first);
    // With no checkpoint at all, as for a file that is read from the top, the whole log counts.
    boolean toTheEnd = checkpoints.isEmpty() && !log.isBeingRead();
    for (SourceLog.Extent extent : extents) {
      Checkpoint checkpoint = checkpoints.get(extent.partition());
      if (checkpoint != null && checkpoint.isOfAnotherLogThan(extent.logId())) {
        throw new SetupException(
            "%s was re-created or replaced since its checkpoint, so it says nothing of the copies. Compare with the source database instead: cdcsink verify PIPELINE.yaml --against source"
                .formatted(extent.partition()));
      }
      long offset =
          checkpoint != null ? checkpoint.position().offset() : toTheEnd ? extent.end() : 0;
      settled.put(extent.partition(), Math.max(extent.first(), Math.min(offset, extent.end())));
    }
    List<String> cut =
        extents.stream().filter(e -> !e.whole()).map(SourceLog.Extent::partition).toList();
    if (!cut.isEmpty()) {
      whole = false;
      caveats.add(
          "The log no longer reaches back to its start in %d of %d partitions, such as %s. Rows last changed before that cannot be judged: verify --against source checks them all."
              .formatted(cut.size(), extents.size(), cut.get(0)));
    }
  }

  boolean isWhole() {
    return whole;
  }

  boolean hasUnreadable() {
    return unreadable > 0;
  }

  /** Whether a record that has been read may be that of any row, since its key is unknown. */
  boolean hasUndecodable() {
    return hasUndecodable;
  }

  /** Gives the number of records. A change on which a filter or mapping threw is unmapped. */
  long readSettled(Consumer<Change> changes, Consumer<Change> unmapped) {
    read("reading the log", firsts, settled, changes, unmapped);
    if (unreadable > 0) {
      caveats.add(
          unreadable
              + " records could not be decoded or mapped, and count for nothing. See the dead letters."
              + (hasUndecodable
                  ? " A row that the log does not show may be theirs, and is not judged."
                  : ""));
    }
    return records;
  }

  /** Gives the changes as they are before any filter or mapping. */
  void readSettledAgain(Consumer<Change> unshaped) {
    var again = pipeline.decoder();
    var done = new AtomicLong();
    log.read(
        firsts,
        settled,
        page -> {
          again.decode(page, decoded -> decoded.changes().forEach(unshaped));
          progress.at("completing partial changes", done.addAndGet(page.records().size()));
          return true;
        });
  }

  void readRest(Consumer<Change> changes) {
    List<SourceLog.Extent> now = log.extents();
    Map<String, Long> from = Logs.offsets(now, e -> settled.getOrDefault(e.partition(), e.first()));
    read(
        "reading past the checkpoint",
        from,
        Logs.offsets(now, SourceLog.Extent::end),
        changes,
        unmapped -> {});
  }

  private void read(
      String step,
      Map<String, Long> from,
      Map<String, Long> to,
      Consumer<Change> changes,
      Consumer<Change> unmapped) {
    log.read(
        from,
        to,
        page -> {
          decoder.decode(
              page,
              decoded -> {
                unreadable += decoded.failure() == null ? 0 : 1;
                if (decoded.failure() != null) {
                  List<Change> untyped = withoutTypes(page, decoded.record());
                  hasUndecodable |= untyped.isEmpty();
                  untyped.forEach(unmapped);
                }
                decoded.changes().forEach(change -> shape(change, changes, unmapped));
              });
          records += page.records().size();
          progress.at(step, records);
          return true;
        });
  }

  /** A value that does not fit its declared type need not hide the key. Empty if it is hidden. */
  private List<Change> withoutTypes(Page page, SourceRecord record) {

    List<Change> changes = new ArrayList<>();
    pipeline
        .untypedDecoder()
        .decode(
            new Page(page.partition(), List.of(record), page.next()),
            decoded -> changes.addAll(decoded.changes()));
    return changes.stream().allMatch(this::hasKeyOfItsOwn) ? changes : List.of();
  }

  /** Whether the change has a key that no declared type would spell another way. */
  private boolean hasKeyOfItsOwn(Change change) {
    Schema types = pipeline.declaredTypes(change.table());
    return types != null
        && !change.key().isNone()
        && change.key().columns().columns().stream()
            .map(types.types()::get)
            .noneMatch(type -> type != null && type.isEncoded());
  }

  private void shape(Change change, Consumer<Change> changes, Consumer<Change> unmapped) {
    Shaped shaped = pipeline.shape(change);
    if (shaped.failure() != null) {
      unreadable++;
      unmapped.accept(change);
    } else if (shaped.change() != null) {
      changes.accept(shaped.change());
    }
  }
}
