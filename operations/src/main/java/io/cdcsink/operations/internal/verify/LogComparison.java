package io.cdcsink.operations.internal.verify;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.internal.tools.SweptRows;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.Verification.Kind;
import io.cdcsink.operations.internal.copy.ExtraRows;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.sink.Copy;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one sink with the log. A mismatch counts as a wrong row only once the log past the
 * checkpoint has shown that no newer change explains it.
 */
final class LogComparison implements AutoCloseable {
  private final SinkView sink;
  private boolean wholeLog;
  private final Pace pace;
  private final OpenCopy copy;
  private final SweptRows swept;
  private final Scratch scratch = new Scratch();
  private final Spool log = new Spool(scratch, "log");
  private final Spool unmapped = new Spool(scratch, "unmapped");
  private final Mismatches mismatches = new Mismatches(scratch);
  private final EquivalentKeys equivalents;
  private final LogColumns columns = new LogColumns();
  private final ExtraRows extras;
  private final Batches<Change> dismissing;
  private long compared;
  private long expected;
  private long expired;
  private long unjudged;
  private long inFlight;
  private long failed;
  private boolean hasGaps;
  private boolean hasRowsFromSource;
  private boolean unscannable;

  LogComparison(SinkView sink, boolean wholeLog, Pace pace) {
    this.sink = sink;
    this.wholeLog = wholeLog;
    this.pace = pace;
    try {
      copy = new OpenCopy(sink);
    } catch (CdcException e) {
      scratch.close();
      throw e;
    }
    swept = copy.sweptRows();
    extras = new ExtraRows(scratch, copy, done -> pace.progress().at("scanning " + sink(), done));
    equivalents = new EquivalentKeys(scratch, log, copy, mismatches);
    dismissing = new Batches<>(changes -> inFlight += extras.dismiss(changes));
  }

  String sink() {
    return sink.name();
  }

  void expect(Change change) {
    Shaped shaped = sink.shape(change, swept);
    if (shaped.failure() != null) {
      failed++;
      leaveUnjudged(change);
    }
    Change kept = shaped.change();
    try {
      if (kept != null) {
        copy.rememberEnvelope(kept);
        log.add(columns.note(kept), "");
      }
    } catch (BadChangeException e) {
      failed++;
      leaveUnjudged(change);
    }
  }

  /** Takes a change that could not be mapped. The log has its key, so its row is not extra. */
  void leaveUnjudged(Change change) {
    unmapped.add(OpenCopy.probe(change.table(), change.key()), "");
  }

  void compare(boolean logHasUnreadable) {
    hasRowsFromSource = !copy.tablesFromSource().isEmpty();
    wholeLog &= !hasRowsFromSource;
    hasGaps = !wholeLog || logHasUnreadable || failed > 0;
    try (var batches = new Batches<Change>(this::compare)) {
      log.forEachNewest(
          newest -> batches.add(columns.withDroppedColumns(newest.change()), newest.bytes()));
    }
    EquivalentKeys.Outdated outdated = equivalents.dropOutdated();
    expected -= outdated.expected();
    unjudged -= outdated.unjudged();
    Set<Table> tables = Set.copyOf(log.tables());
    try (var batches = new Batches<Change>(this::claim)) {
      tables.forEach(table -> unmapped.forEachNewest(table, key -> batches.add(key.change(), 0)));
    }
    extras.find(tables);
  }

  private void claim(List<Change> probes) {
    copy.read(probes).stream()
        .flatMap(Optional::stream)
        .forEach(found -> extras.note(null, found.id()));
  }

  private void compare(List<Change> changes) {
    Iterator<Optional<Copy.Found>> answers = copy.read(changes).iterator();
    for (Change change : changes) {
      Copy.Found found = answers.next().orElse(null);
      boolean truncated = log.isTruncated(change);
      expected += change.after() != null && !change.isSoftDelete() && !truncated ? 1 : 0;
      if (found != null) {
        unscannable |= found.target() == null && found.id() != null;
        extras.note(found.target(), truncated ? null : found.id());
      }
      if (!truncated) {
        long unjudgedBefore = unjudged;
        judge(change, found);
        equivalents.note(change, found, unjudged > unjudgedBefore);
      }
    }
    compared += changes.size();
    pace.spend(changes.size());
    pace.progress().at("comparing " + sink(), compared);
  }

  /** {@code found} is null for a key that the sink cannot hold. */
  private void judge(Change change, Copy.@Nullable Found found) {
    boolean present = found != null && found.id() != null;
    List<String> differing = found == null ? List.of() : found.differing();
    Kind kind = Mismatches.kindOf(change, present, differing);
    if (kind == Kind.MISSING && copy.expires()) {
      expired++;
    } else if (kind != null && hasGaps && found != null && isNewer(found, change)) {
      unjudged++;
    } else if (kind != null) {
      mismatches.add(kind, change, differing);
    }
  }

  /** The newer change may be one that the log has lost, or that cannot be read now. */
  private static boolean isNewer(Copy.Found found, Change change) {
    return Stream.of(found.guard(), found.floor()).anyMatch(g -> g != null && g.refuses(change));
  }

  /** For a log with records that cannot be decoded, whose rows would pass for extra. */
  void leaveUnknownRowsUnjudged() {
    wholeLog = false;
  }

  boolean hasMismatches() {
    return !mismatches.isEmpty() || extras.count() > 0;
  }

  /** Takes a change from past the checkpoint. */
  void dismiss(Change change) {
    Change kept = sink.shape(change).change();
    if (kept == null) {
      return;
    }
    inFlight += mismatches.dismiss(kept);
    equivalents.dismiss(kept);
    if (extras.count() > 0 && kept.after() != null && !kept.key().isNone()) {
      dismissing.add(OpenCopy.probe(kept), kept.row().toJson().length);
    }
  }

  void forEachIncomplete(Consumer<Change> visitor) {
    mismatches.forEachIncomplete(visitor);
  }

  Verification.CopyReport conclude(
      Repairs repairs, UnshapedRows unshapedRows, List<String> caveats) {
    UnaryOperator<Change> complete = partial -> unshapedRows.complete(partial, sink);
    dismissing.close();
    inFlight += equivalents.dismissed();
    inFlight += extras.dismissChanged();
    long unknownRows = extras.count();
    List<Verification.Difference> examples = new ArrayList<>(mismatches.examples());
    if (wholeLog) {
      examples.addAll(extras.examples());
    }
    long repaired =
        (repairs.rewrite() ? mismatches.rewrite(copy, complete, Kind.MISSING, Kind.DIFFERENT) : 0)
            + (repairs.removeExtra() ? mismatches.rewrite(copy, complete, Kind.EXTRA) : 0)
            + (repairs.removeExtra() && wholeLog ? extras.remove(null) : 0);
    addCaveats(caveats);
    caveats.addAll(copy.caveats());
    return new Verification.CopyReport(
        expected,
        mismatches.count(Kind.MISSING),
        mismatches.count(Kind.DIFFERENT),
        mismatches.count(Kind.EXTRA) + (wholeLog ? unknownRows : 0),
        inFlight,
        expired,
        unjudged + extras.foreign() + (wholeLog ? 0 : unknownRows),
        repaired,
        List.copyOf(examples));
  }

  private void addCaveats(List<String> caveats) {
    if (hasRowsFromSource) {
      caveats.add(
          "Sink %s has rows from the source database, which the log cannot judge. verify --against source checks them."
              .formatted(sink()));
    }
    if (compared == 0) {
      caveats.add(
          "Nothing was compared in %s: up to the checkpoint, the log has no row for it."
              .formatted(sink()));
    }
    if (extras.foreign() > 0) {
      caveats.add(
          "%d rows in the targets of %s may be those of other source tables or sinks, and are not judged."
              .formatted(extras.foreign(), sink()));
    }
    if (failed > 0) {
      caveats.add(
          "%d changes could not be mapped for %s, and count for nothing. See the dead letters."
              .formatted(failed, sink()));
    }
    if (unscannable) {
      caveats.add(
          "Some rows of %s are named in a way that cannot be scanned, so extra ones may go unseen."
              .formatted(sink()));
    }
    mismatches
        .whyNotRepaired()
        .forEach(
            why -> caveats.add("Some rows of %s were not repaired: %s.".formatted(sink(), why)));
  }

  @Override
  public void close() {
    try (scratch) {
      copy.close();
    }
  }
}
