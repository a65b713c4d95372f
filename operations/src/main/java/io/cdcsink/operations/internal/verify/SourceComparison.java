package io.cdcsink.operations.internal.verify;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Key;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.Verification.Kind;
import io.cdcsink.operations.internal.copy.ExtraRows;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.source.ExactRows;
import io.cdcsink.operations.internal.source.Rewrite;
import io.cdcsink.operations.internal.source.RowsNotInSource;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.operations.internal.source.StreamLag;
import io.cdcsink.operations.internal.source.WaitingChanges;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.database.RowPage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one sink with the source database. A mismatch counts as a wrong row only once a running
 * pipeline has caught up with the read, and the source's row has stayed the same meanwhile. The
 * counts and the examples are kept in the job, so they outlast a kill.
 */
final class SourceComparison implements AutoCloseable {
  private static final int ROUNDS = 3;

  /** A source leaves only a value of about this size out of a change. */
  private static final int LARGE_VALUE = 2_000;

  private final SourceSession session;
  private final OpenCopy copy;
  private final Job job;
  private final WaitingChanges waiting;
  private final RowsNotInSource unclaimed;
  private List<Mismatch> pending = new ArrayList<>();
  private long pendingBytes;
  private int round;

  /**
   * {@code row} is the source's, before shaping. {@code guard} is the copy's, or its table's floor.
   */
  private record Mismatch(Change row, Kind kind, List<String> columns, @Nullable Guard guard) {}

  SourceComparison(
      SourceSession session,
      OpenCopy copy,
      Job job,
      StreamLag lag,
      WaitingChanges waiting,
      RowPage began) {
    this.waiting = waiting;
    this.session = session;
    this.copy = copy;
    this.job = job;
    unclaimed = new RowsNotInSource(session, copy, lag, began);
  }

  OpenCopy copy() {
    return copy;
  }

  /** Takes a page of the source's rows. */
  void compare(List<Change> rows) {
    for (Mismatch mismatch : mismatches(rows, true)) {
      pending.add(mismatch);
      pendingBytes += mismatch.row.row().toJson().length;
    }
  }

  private List<Mismatch> mismatches(List<Change> rows, boolean isFirstLook) {
    List<Shaped> shaped = rows.stream().map(row -> session.shape(copy, row)).toList();
    List<Change> asked = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      asked.add(requireNonNullElse(shaped.get(i).change(), OpenCopy.probe(rows.get(i))));
    }
    List<Optional<Copy.Found>> answers = asked.isEmpty() ? List.of() : copy.read(asked);
    List<Mismatch> mismatches = new ArrayList<>();
    long expected = 0;
    for (int i = 0; i < rows.size(); i++) {
      Copy.Found found = answers.get(i).orElse(null);
      boolean isPresent = found != null && found.id() != null;
      Change wanted = shaped.get(i).change();
      if (found != null && rows.get(i).after() != null) {
        unclaimed.claim(rows.get(i), found);
      }
      if (wanted == null) {
        // A filter leaves a row as it was, and so does a mapping that fails.
        add("unjudged", isFirstLook && (isPresent || shaped.get(i).failure() != null) ? 1 : 0);
        add("unmapped", isFirstLook && shaped.get(i).failure() != null ? 1 : 0);
        continue;
      }
      expected += wanted.after() == null || wanted.isSoftDelete() ? 0 : 1;
      List<String> differing = found == null ? List.of() : found.differing();
      Kind kind = Mismatches.kindOf(wanted, isPresent, differing);
      if (kind == Kind.MISSING && copy.expires()) {
        add("expired", 1);
      } else if (kind != null) {
        Guard guard =
            found == null
                ? null
                : Stream.of(found.guard(), found.floor())
                    .filter(Objects::nonNull)
                    .max(comparing(each -> each.version().encode()))
                    .orElse(null);
        mismatches.add(new Mismatch(rows.get(i), kind, differing, guard));
      }
    }
    add("expected", isFirstLook ? expected : 0);
    return mismatches;
  }

  boolean hasPending() {
    return !pending.isEmpty();
  }

  /** About how much heap the mismatches take. */
  long pendingBytes() {
    return pendingBytes + 4_000L * pending.size();
  }

  /**
   * Looks at the mismatches again. Those whose rows have changed stay pending, for a few rounds.
   *
   * @param hasCaughtUp whether a running pipeline has applied all that the rows show. If none runs,
   *     a row whose change waits in the log is in flight, unless a repair can put it right now
   */
  void settle(SourceTable table, boolean hasCaughtUp, Repairs repairs) {
    List<Mismatch> wrong = new ArrayList<>(hasCaughtUp ? List.of() : pending);
    List<Mismatch> changed = new ArrayList<>();
    if (!hasCaughtUp && waiting.areKnown()) {
      wrong.removeIf(each -> !repairs.covers(each.kind) && waiting.hasNewer(each.row, each.guard));
    }
    if (hasCaughtUp) {
      try (var batches = new Batches<Mismatch>(rows -> lookAgain(table, rows, wrong, changed))) {
        pending.forEach(mismatch -> batches.add(mismatch, mismatch.row.row().toJson().length));
      }
    }
    round = changed.isEmpty() ? 0 : (round + 1) % ROUNDS;
    int before = pending.size();
    pending = new ArrayList<>();
    pendingBytes = 0;
    if (round > 0) {
      pending.addAll(changed);
    } else {
      changed.stream().filter(busy -> !busy.columns.isEmpty()).forEach(wrong::add);
    }
    add("inFlight", before - wrong.size() - pending.size());
    wrong.forEach(this::count);
    repair(
        table,
        wrong.stream()
            .filter(mismatch -> repairs.covers(mismatch.kind))
            .map(Mismatch::row)
            .toList());
  }

  private void lookAgain(
      SourceTable table, List<Mismatch> earlier, List<Mismatch> wrong, List<Mismatch> changed) {
    List<Mismatch> still = mismatches(earlier.stream().map(Mismatch::row).toList(), false);
    Map<Key, List<String>> wrongBefore =
        earlier.stream()
            .collect(toMap(each -> each.row.key(), Mismatch::columns, (one, other) -> one));
    SourceTable.Found found =
        table.lookUp(still.stream().map(mismatch -> mismatch.row.key()).toList());
    Map<Key, Change> now = new HashMap<>();
    ExactRows.changesOf(found).forEach(row -> now.put(row.key(), row));
    for (Mismatch mismatch : still) {
      Change current = requireNonNull(now.get(mismatch.row.key()));
      boolean isOvertaken =
          mismatch.guard != null
              && mismatch.guard.refuses(mismatch.row)
              && !Rewrite.isAhead(mismatch.guard, found.page());
      if (ExactRows.haveSameRow(mismatch.row, current) && !isOvertaken) {
        wrong.add(mismatch);
      } else {
        changed.add(
            new Mismatch(
                current,
                Kind.DIFFERENT,
                stuckColumns(mismatch, current).stream()
                    .filter(wrongBefore.getOrDefault(current.key(), List.of())::contains)
                    .toList(),
                null));
      }
    }
  }

  /**
   * The large columns that differ though the source has not changed them, so no change will mend
   * them.
   */
  private List<String> stuckColumns(Mismatch mismatch, Change current) {
    Change before = session.shape(copy, mismatch.row).change();
    Change now = session.shape(copy, current).change();
    if (before == null || now == null) {
      return List.of();
    }
    return mismatch.columns.stream()
        .filter(ExactRows.sameColumns(before.row(), now.row())::contains)
        .filter(column -> now.row().select(List.of(column)).toJson().length >= LARGE_VALUE)
        .toList();
  }

  private void count(Mismatch wrong) {
    add(wrong.kind.name(), 1);
    if (count(wrong.kind.name()) <= Mismatches.EXAMPLES) {
      List<Object> example =
          List.of(wrong.row.table().toString(), wrong.row.key().id(), wrong.columns);
      job.put(
          key("example " + wrong.kind + " " + (count(wrong.kind.name()) - 1)),
          Json.of(example).text());
    }
  }

  private void repair(SourceTable table, List<Change> rows) {
    if (!rows.isEmpty()) {
      copy.withMarks(marks -> marks.noteRowsFromSource(List.of(table.table())));
      Rewrite rewrite = Rewrite.of(session, table, copy, rows);
      add("repaired", rows.size() - rewrite.failed().size());
      rewrite
          .failed()
          .values()
          .forEach(cause -> job.note(key("reason "), SinkView.reason(cause), Mismatches.EXAMPLES));
    }
  }

  /** {@code sawAllRows} is false if the comparison went on from an earlier run's. */
  Verification.CopyReport conclude(boolean sawAllRows, Repairs repairs, List<String> caveats) {
    if (!sawAllRows) {
      unclaimed.claimAll();
    }
    ExtraRows extras = unclaimed.find(false);
    if (!repairs.covers(Kind.EXTRA)) {
      unclaimed.dismissWaitingDeletes(waiting);
    }
    long kept = unclaimed.keepsDeletedRows() ? extras.count() : 0;
    long extra = extras.count() - kept;
    List<Verification.Difference> examples = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      job.under(key("example " + kind)).values().forEach(json -> examples.add(example(kind, json)));
    }
    examples.addAll(extra > 0 ? extras.examples() : List.of());
    caveats.addAll(unclaimed.caveats());
    caveats.addAll(copy.caveats());
    if (count("unmapped") > 0) {
      caveats.add(
          "%d rows could not be mapped for %s, and are not judged."
              .formatted(count("unmapped"), copy.name()));
    }
    job.under(key("reason "))
        .keySet()
        .forEach(
            why ->
                caveats.add("Some rows of %s were not repaired: %s.".formatted(copy.name(), why)));
    return new Verification.CopyReport(
        count("expected"),
        count(Kind.MISSING.name()),
        count(Kind.DIFFERENT.name()),
        count(Kind.EXTRA.name()) + extra,
        count("inFlight") + unclaimed.inFlight(),
        count("expired"),
        count("unjudged") + extras.foreign() + kept,
        count("repaired") + (repairs.covers(Kind.EXTRA) ? unclaimed.remove() : 0),
        List.copyOf(examples));
  }

  private static Verification.Difference example(Kind kind, String json) {
    var parts = (List<?>) requireNonNull(Json.parse(json).value());
    return new Verification.Difference(
        kind,
        (String) parts.get(0),
        (String) parts.get(1),
        ((List<?>) parts.get(2)).stream().map(String::valueOf).toList());
  }

  private String key(String name) {
    return copy.name() + "\n" + name;
  }

  private long count(String name) {
    return job.count(key(name));
  }

  private void add(String name, long more) {
    if (more != 0) {
      job.add(key(name), more);
    }
  }

  @Override
  public void close() {
    unclaimed.close();
  }
}
