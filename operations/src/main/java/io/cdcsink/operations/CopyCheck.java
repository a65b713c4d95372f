package io.cdcsink.operations;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.operations.Results.CopyReportValue;
import io.cdcsink.operations.Verification.Kind;
import io.cdcsink.operations.internal.Batches;
import io.cdcsink.operations.internal.OpenCopy;
import io.cdcsink.operations.internal.Scratch;
import io.cdcsink.operations.internal.Spool;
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
 * Verifies one sink. A row that is not as expected is only a suspect, until the log past the
 * checkpoint has shown that no newer change explains it.
 */
final class CopyCheck implements AutoCloseable {
  private final Plan.Route route;
  private boolean wholeLog;
  private final Progress progress;
  private final OpenCopy copy;
  private final Scratch scratch = new Scratch();
  private final Spool log = new Spool(scratch, "log");
  private final Spool spared = new Spool(scratch, "spared");
  private final Suspects suspects = new Suspects(scratch);
  private final Spellings spellings;
  private final LogColumns columns = new LogColumns();
  private final Strays strays;
  private final Batches<Change> excusing;
  private long compared;
  private long expected;
  private long expired;
  private long unjudged;
  private long inFlight;
  private long failed;
  private boolean hasGaps;
  private boolean unscannable;

  CopyCheck(Plan.Route route, boolean wholeLog, Progress progress) {
    this.route = route;
    this.wholeLog = wholeLog;
    this.progress = progress;
    try {
      copy = new OpenCopy(route.sink());
    } catch (CdcException e) {
      scratch.close();
      throw e;
    }
    strays = new Strays(scratch, copy, done -> progress.at("scanning " + sink(), done));
    spellings = new Spellings(scratch, log, copy, suspects);
    excusing = new Batches<>(changes -> inFlight += strays.excuse(changes));
  }

  String sink() {
    return route.sink().name();
  }

  void expect(Change change) {
    Shaped shaped = Shaped.by(route.steps(), change);
    if (shaped.failed()) {
      failed++;
      spare(change);
    }
    Change kept = shaped.change();
    try {
      if (kept != null) {
        copy.rememberEnvelope(kept);
        log.add(columns.note(kept), "");
      }
    } catch (BadChangeException e) {
      failed++;
      spare(change);
    }
  }

  /** Takes a change that could not be mapped. The log has its key, so its row is not extra. */
  void spare(Change change) {
    spared.add(OpenCopy.probe(change.table(), change.key()), "");
  }

  void compare(boolean logHasUnreadable) {
    hasGaps = !wholeLog || logHasUnreadable || failed > 0;
    try (var batches = new Batches<Change>(this::compare)) {
      log.forEachNewest(
          newest -> batches.add(columns.withDeparted(newest.change()), newest.bytes()));
    }
    Spellings.Outdated outdated = spellings.dropOutdated();
    expected -= outdated.expected();
    unjudged -= outdated.unjudged();
    Set<Table> tables = Set.copyOf(log.tables());
    try (var batches = new Batches<Change>(this::claim)) {
      tables.forEach(table -> spared.forEachNewest(table, key -> batches.add(key.change(), 0)));
    }
    strays.find(tables);
  }

  private void claim(List<Change> probes) {
    copy.read(probes).stream()
        .flatMap(Optional::stream)
        .forEach(found -> strays.note(null, found.id()));
  }

  private void compare(List<Change> changes) {
    Iterator<Optional<Copy.Found>> answers = copy.read(changes).iterator();
    for (Change change : changes) {
      Copy.Found found = answers.next().orElse(null);
      boolean truncated = log.isTruncated(change);
      expected += change.after() != null && !truncated ? 1 : 0;
      if (found != null) {
        unscannable |= found.target() == null && found.id() != null;
        strays.note(found.target(), truncated ? null : found.id());
      }
      if (!truncated) {
        long unjudgedBefore = unjudged;
        judge(change, found);
        spellings.note(change, found, unjudged > unjudgedBefore);
      }
    }
    compared += changes.size();
    progress.at("comparing " + sink(), compared);
  }

  /** {@code found} is null for a key that the sink cannot hold. */
  private void judge(Change change, Copy.@Nullable Found found) {
    boolean present = found != null && found.id() != null;
    List<String> differing = found == null ? List.of() : found.differing();
    Kind kind =
        change.after() == null
            ? (present ? Kind.EXTRA : null)
            : !present ? Kind.MISSING : differing.isEmpty() ? null : Kind.DIFFERENT;
    if (kind == Kind.MISSING && copy.expires()) {
      expired++;
    } else if (kind != null && hasGaps && found != null && isNewer(found, change)) {
      unjudged++;
    } else if (kind != null) {
      suspects.add(kind, change, differing);
    }
  }

  /** The newer change may be one that the log has lost, or that cannot be read now. */
  private static boolean isNewer(Copy.Found found, Change change) {
    return Stream.of(found.guard(), found.floor()).anyMatch(g -> g != null && g.refuses(change));
  }

  /** For a log with records that cannot be decoded, whose rows would pass for extra. */
  void spareUnknownRows() {
    wholeLog = false;
  }

  boolean hasSuspects() {
    return !suspects.isEmpty() || strays.count() > 0;
  }

  /** Takes a change from past the checkpoint. */
  void excuse(Change change) {
    Change kept = Shaped.by(route.steps(), change).change();
    if (kept == null) {
      return;
    }
    inFlight += suspects.excuse(kept);
    spellings.excuse(kept);
    if (strays.count() > 0 && kept.after() != null && !kept.key().isNone()) {
      excusing.add(OpenCopy.probe(kept), kept.row().toJson().length);
    }
  }

  void forEachIncomplete(Consumer<Change> visitor) {
    suspects.forEachIncomplete(visitor);
  }

  Verification.CopyReport conclude(
      boolean repair, boolean removeExtra, SourceRows sourceRows, List<String> caveats) {
    UnaryOperator<Change> complete = partial -> sourceRows.complete(partial, route.steps());
    excusing.close();
    inFlight += spellings.excused();
    inFlight += strays.excuseChanged();
    long unknownRows = strays.count();
    List<Verification.Difference> examples = new ArrayList<>(suspects.examples());
    if (wholeLog) {
      examples.addAll(strays.examples());
    }
    long repaired =
        (repair ? suspects.rewrite(copy, complete, Kind.MISSING, Kind.DIFFERENT) : 0)
            + (removeExtra ? suspects.rewrite(copy, complete, Kind.EXTRA) : 0)
            + (removeExtra && wholeLog ? strays.remove() : 0);
    addCaveats(caveats);
    return new CopyReportValue(
        expected,
        suspects.count(Kind.MISSING),
        suspects.count(Kind.DIFFERENT),
        suspects.count(Kind.EXTRA) + (wholeLog ? unknownRows : 0),
        inFlight,
        expired,
        unjudged + strays.foreign() + (wholeLog ? 0 : unknownRows),
        repaired,
        List.copyOf(examples));
  }

  private void addCaveats(List<String> caveats) {
    if (compared == 0) {
      caveats.add(
          "Nothing was compared in %s: up to the checkpoint, the log has no row for it."
              .formatted(sink()));
    }
    if (strays.foreign() > 0) {
      caveats.add(
          "%d rows in the targets of %s may be those of other source tables or sinks, and are not judged."
              .formatted(strays.foreign(), sink()));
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
    suspects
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
