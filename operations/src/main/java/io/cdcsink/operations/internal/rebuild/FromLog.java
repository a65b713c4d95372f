package io.cdcsink.operations.internal.rebuild;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.internal.tools.SweptRows;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.SourceLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Rows from a whole log. Partial changes are merged in a spool, so each key is written whole. */
public final class FromLog implements Refill {
  private final PipelineView pipeline;
  private final SinkView sink;
  private final Pace pace;
  private final SweptRows swept;
  private final SourceLog log;
  private final LogDecoder decoder;
  private final Scratch scratch = new Scratch();
  private final Spool spool = new Spool(scratch, "log");
  private final Map<String, Long> offsets = new HashMap<>();
  private final Map<Table, Change> firstChanges = new HashMap<>();
  private final List<Change> truncates = new ArrayList<>();
  private List<Table> chosen = List.of();
  private long records;
  private long spooled;
  private long written;
  private long rows;

  public FromLog(PipelineView pipeline, OpenCopy live, Pace pace) {
    this.pipeline = pipeline;
    this.pace = pace;
    sink = live.view();
    decoder = pipeline.decoder();
    swept = live.sweptRows().plus(SweptRows.inStore(pipeline));
    log = Logs.require(pipeline.source(), "With no source database, a rebuild");
    try {
      if (!log.extents().stream().allMatch(SourceLog.Extent::whole)
          || !Logs.isWhole(log, Logs.checkpointsOrNone(pipeline, log))
          || !live.tablesFromSource().isEmpty()) {
        throw new SetupException(
            "The log does not hold all the rows of sink %s, so it cannot fill a new target. Name the pipeline's database with sourceDatabase."
                .formatted(sink.name()));
      }
      readOn();
      scratch.update("CREATE INDEX log_by_key ON log (tbl, key)");
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void readOn() {
    long total = log.extents().stream().mapToLong(each -> each.end() - each.first()).sum();
    Logs.readOn(
        log,
        offsets,
        page -> {
          decoder.decode(page, decoded -> decoded.changes().forEach(this::add));
          records += page.records().size();
          pace.progress().at("reading the log", records, total);
        });
  }

  /** A change that cannot be shaped has not reached the live target either. */
  private void add(Change change) {
    Change shaped = pipeline.shape(change).then(each -> sink.shape(each, swept)).change();
    if (shaped == null) {
      return;
    }
    try {
      spooled = spool.add(shaped, "");
    } catch (BadChangeException undecodableRow) {
      return;
    }
    firstChanges.putIfAbsent(shaped.table(), shaped);
    if (shaped.operation() == Operation.TRUNCATE) {
      truncates.removeIf(
          earlier -> earlier.table().equals(shaped.table()) && !Guard.of(earlier).refuses(shaped));
      truncates.add(shaped);
    }
  }

  @Override
  public List<Table> tables() {
    return spool.tables();
  }

  @Override
  public long fill(List<Table> tables, Job job, CheckedWrites writes) {
    chosen = tables;
    write(writes, "filling", true);
    return rows;
  }

  @Override
  public void catchUp(CheckedWrites writes, boolean writesAreHeld) {
    readOn();
    write(writes, "catching up", false);
  }

  private void write(CheckedWrites writes, String step, boolean isPaced) {
    firstChanges.values().forEach(writes.next()::rememberEnvelope);
    truncates.stream()
        .filter(each -> chosen.contains(each.table()))
        .forEach(writes.next()::truncate);
    truncates.clear();
    long total =
        scratch.count(
            "SELECT count(*) FROM (SELECT DISTINCT tbl, key FROM log WHERE number > ?)", written);
    var done = new AtomicLong();
    try (var batches =
        new Batches<Change>(
            changes -> {
              List<Change> lacking = lacking(withRemovals(changes, writes.live()), writes.next());
              for (int from = 0, size = isPaced ? pace.rowsPerStep(changes.size()) : changes.size();
                  from < lacking.size();
                  from += size) {
                List<Change> part = lacking.subList(from, Math.min(lacking.size(), from + size));
                writes.write(part);
                pace.spend(isPaced ? part.size() : 0);
                pace.progress().at(step, done.get() + from + part.size(), total);
              }
              done.addAndGet(changes.size());
            })) {
      spool.forEachNewestSince(
          written,
          newest -> {
            Change change = newest.change();
            if (chosen.contains(change.table()) && !spool.isTruncated(change)) {
              rows += isPaced && change.after() != null ? 1 : 0;
              batches.add(
                  change.completeness() == Completeness.PARTIAL_OR_NEW
                      ? change.toBuilder().completeness(Completeness.WHOLE).build()
                      : change,
                  newest.bytes());
            }
          });
    }
    written = spooled;
  }

  /**
   * A row that a tool has removed has its tombstone in the live target, and no delete in the log.
   */
  private static List<Change> withRemovals(List<Change> changes, OpenCopy live) {
    Iterator<Optional<Copy.Found>> found =
        live.read(changes.stream().map(OpenCopy::probe).toList()).iterator();
    return changes.stream()
        .map(
            change ->
                found
                    .next()
                    .map(Copy.Found::guard)
                    .filter(guard -> guard.deleted() && guard.refuses(change))
                    .map(
                        guard ->
                            OpenCopy.probe(change).toBuilder()
                                .version(guard.version())
                                .sourceTime(guard.sourceTime())
                                .build())
                    .orElse(change))
        .toList();
  }

  /** So a rebuild that was killed goes on where it was. */
  private static List<Change> lacking(List<Change> changes, OpenCopy next) {
    Iterator<Optional<Copy.Found>> answers = next.read(changes).iterator();
    return changes.stream()
        .filter(
            change -> {
              Optional<Copy.Found> found = answers.next();
              return !CheckedWrites.isRight(change, found)
                  || !found
                      .map(Copy.Found::guard)
                      .map(Guard::version)
                      .equals(Optional.of(change.version()));
            })
        .toList();
  }

  @Override
  public void close() {
    try (scratch) {
      log.close();
    }
  }
}
