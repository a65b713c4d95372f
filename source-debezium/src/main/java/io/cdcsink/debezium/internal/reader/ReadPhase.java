package io.cdcsink.debezium.internal.reader;

import static io.cdcsink.debezium.internal.catalog.Coverage.Snapshot.AFTER_TRUNCATE;

import io.cdcsink.debezium.internal.catalog.Captured;
import io.cdcsink.debezium.internal.catalog.Coverage;
import io.cdcsink.debezium.internal.catalog.Review;
import io.cdcsink.debezium.internal.engine.ChangeFilter;
import io.cdcsink.debezium.internal.engine.Engine;
import io.cdcsink.debezium.internal.engine.LaterDeletes;
import io.cdcsink.debezium.internal.engine.Pager;
import io.cdcsink.debezium.internal.engine.Records;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.slot.Progress;
import io.cdcsink.debezium.internal.slot.Slot;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.Page;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One engine's part of the reading, with the position after each page. It is over when the next
 * part must start from the checkpoint. Its methods block.
 */
final class ReadPhase {
  private static final Logger log = LoggerFactory.getLogger(ReadPhase.class);

  private enum Kind {
    SNAPSHOT,
    /** Reads the log up to now, so that a snapshot outranks all that came before its cause. */
    CATCH_UP,
    /** Reads the same stretch beforehand, for its {@link LaterDeletes}, and sends nothing. */
    LOOK_AHEAD,
    STREAM
  }

  private final Kind kind;
  private final Settings settings;
  private final List<Captured> tables;
  private final Engine engine;
  private volatile Progress progress;
  private volatile boolean over;

  private ReadPhase(
      Kind kind, Settings settings, List<Captured> tables, Progress progress, Engine engine) {
    this.kind = kind;
    this.settings = settings;
    this.tables = tables;
    this.progress = progress;
    this.engine = engine;
  }

  /** {@code start} gives the place where the log is read on, once the slot exists. */
  static ReadPhase snapshot(
      Settings settings, List<Captured> tables, Coverage coverage, LongSupplier start) {
    log.info("Taking a snapshot of {} for {}", coverage.due().keySet(), settings);
    Pager pager =
        Pager.ofSnapshot(
            start,
            lsn ->
                tables.stream()
                    .filter(table -> coverage.due().get(table.name()) == AFTER_TRUNCATE)
                    .map(table -> Records.truncateBefore(lsn, table, settings))
                    .toList());
    Engine engine = Engine.start(settings, tables, settings.forSnapshot(tables), pager);
    return new ReadPhase(Kind.SNAPSHOT, settings, tables, Progress.of(0, coverage), engine);
  }

  /** It only looks ahead if the deletes are not complete yet. */
  static ReadPhase catchUp(
      Settings settings, List<Captured> tables, Progress from, LaterDeletes deletes) {
    return ofLog(
        deletes.isComplete() ? Kind.CATCH_UP : Kind.LOOK_AHEAD, settings, tables, from, deletes);
  }

  static ReadPhase stream(Settings settings, List<Captured> tables, Progress from) {
    return ofLog(Kind.STREAM, settings, tables, from, new LaterDeletes(from, Long.MAX_VALUE));
  }

  private static ReadPhase ofLog(
      Kind kind, Settings settings, List<Captured> tables, Progress from, LaterDeletes deletes) {
    log.info("Reading {} from {}", settings, Slot.say(from.lsn()));
    var filter = new ChangeFilter(tables, from.coverage().due(), deletes);
    Pager pager = Pager.ofStream(from.lsn(), deletes.until, filter);
    Engine engine =
        Engine.start(settings, tables, settings.forStreaming(tables, from.lsn()), pager);
    return new ReadPhase(kind, settings, tables, from, engine);
  }

  /** The next page, if one comes within a moment. */
  Optional<Page> poll(CatalogMonitor monitor) throws InterruptedException {
    if (kind == Kind.STREAM && monitor.isReviewDue() && !isStillRight(monitor)) {
      stop();
      return Optional.of(new Page(settings.slot(), List.of(), progress.position()));
    }
    Pager.Cut cut = engine.poll().orElse(null);
    if (cut == null) {
      return Optional.empty();
    }
    if (kind != Kind.LOOK_AHEAD) {
      progress = progress.at(cut.lsn()).with(coverageAfter(cut));
    }
    if (cut.last() || (kind == Kind.STREAM && !progress.coverage().due().isEmpty())) {
      stop();
    }
    return Optional.of(new Page(settings.slot(), cut.records(), progress.position()));
  }

  private Coverage coverageAfter(Pager.Cut cut) {
    Coverage coverage =
        progress.coverage().needing(settings.takesSnapshots() ? cut.needed() : Map.of());
    if (!cut.last()) {
      return coverage;
    }
    return kind == Kind.SNAPSHOT ? coverage.afterSnapshots() : coverage.afterCatchingUp();
  }

  /** If not, a migration may be under way, so the next start looks again and is the judge. */
  private boolean isStillRight(CatalogMonitor monitor) {
    try {
      Review review = monitor.review(progress.coverage());
      progress = progress.with(review.coverage());
      return review.problems().isEmpty()
          && review.statements().isEmpty()
          && progress.coverage().due().isEmpty()
          && Set.copyOf(review.tables()).equals(Set.copyOf(tables));
    } catch (SetupException changingUnderUs) {
      return false;
    }
  }

  /** Whether it has streamed up to this place, with nothing left to mend. */
  boolean hasReached(long lsn) {
    return kind == Kind.STREAM && !over && progress.lsn() >= lsn;
  }

  boolean isOver() {
    return over;
  }

  /** Lets the slot advance to here. */
  void confirm(long lsn) throws InterruptedException {
    if (kind == Kind.STREAM || kind == Kind.CATCH_UP) {
      engine.confirm(lsn);
    }
  }

  void stop() throws InterruptedException {
    over = true;
    engine.stop();
  }
}
