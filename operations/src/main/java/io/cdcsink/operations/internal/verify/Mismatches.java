package io.cdcsink.operations.internal.verify;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.Verification.Kind;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.sink.Outcome;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of the log whose rows in one copy are not as expected, each with its newest change. */
final class Mismatches {
  static final int EXAMPLES = 10;
  private static final String OF_KIND =
      "WHERE number IN (SELECT number FROM mismatches WHERE kind = ?)";

  private final Scratch scratch;
  private final Spool wanted;
  private final Set<String> whyNotRepaired = new LinkedHashSet<>();
  private long size;

  Mismatches(Scratch scratch) {
    this.scratch = scratch;
    wanted = new Spool(scratch, "wanted");
    scratch.update(
        "CREATE TEMP TABLE mismatches (number INTEGER PRIMARY KEY, tbl, key, version, kind, columns)");
    scratch.update("CREATE INDEX mismatches_by_key ON mismatches (tbl, key)");
  }

  /** How the copy's row is wrong for the key's newest change; null if it is right. */
  static @Nullable Kind kindOf(Change newest, boolean isPresent, List<String> differing) {
    if (newest.after() == null) {
      return isPresent ? Kind.EXTRA : null;
    }
    if (newest.isSoftDelete() && !isPresent) {
      return null; // the copy never had the row
    }
    return !isPresent ? Kind.MISSING : differing.isEmpty() ? null : Kind.DIFFERENT;
  }

  void add(Kind kind, Change change, List<String> columns) {
    scratch.update(
        "INSERT INTO mismatches VALUES (?, ?, ?, ?, ?, ?)",
        wanted.add(
            kind == Kind.MISSING && change.completeness() == Completeness.PARTIAL_OR_NEW
                ? change.toBuilder().completeness(Completeness.WHOLE).build()
                : change,
            ""),
        wanted.numberOf(change.table()),
        change.key().id(),
        change.version().encode(),
        kind.name(),
        String.join("\0", columns));
    size++;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** Dismisses the mismatches that a newer change explains, and gives their number. */
  int dismiss(Change newer) {
    int table = wanted.numberOf(newer.table());
    String version = newer.version().encode();
    return newer.operation() == Operation.TRUNCATE
        ? scratch.update("DELETE FROM mismatches WHERE tbl = ? AND version < ?", table, version)
        : scratch.update(
            "DELETE FROM mismatches WHERE tbl = ? AND key = ? AND version < ?",
            table,
            newer.key().id(),
            version);
  }

  /** Dismisses a key that is no longer the newest spelling of its row's. */
  void drop(Table table, String key) {
    size -=
        scratch.update(
            "DELETE FROM mismatches WHERE tbl = ? AND key = ?", wanted.numberOf(table), key);
  }

  long count(Kind kind) {
    return scratch.count("SELECT count(*) FROM mismatches WHERE kind = ?", kind.name());
  }

  List<Verification.Difference> examples() {
    return Stream.of(Kind.values()).flatMap(kind -> examples(kind).stream()).toList();
  }

  private List<Verification.Difference> examples(Kind kind) {
    return scratch.list(
        "SELECT tbl, key, columns FROM mismatches WHERE kind = ? LIMIT " + EXAMPLES,
        row ->
            new Verification.Difference(
                kind,
                wanted.tables().get(row.getInt(1)).toString(),
                row.getString(2),
                row.getString(3).isEmpty() ? List.of() : List.of(row.getString(3).split("\0", -1))),
        kind.name());
  }

  /** Visits the missing rows of which only a part is known. */
  void forEachIncomplete(Consumer<Change> visitor) {
    wanted.forEach(
        OF_KIND + " AND completeness = 'PARTIAL'",
        next -> visitor.accept(next.change()),
        Kind.MISSING.name());
  }

  /**
   * Sends the changes of the mismatches of these kinds again, and gives the number that were
   * applied.
   */
  long rewrite(OpenCopy copy, UnaryOperator<Change> complete, Kind... kinds) {
    var applied = new AtomicLong();
    try (var batches = new Batches<Change>(changes -> applied.addAndGet(write(copy, changes)))) {
      for (Kind kind : kinds) {
        wanted.forEach(OF_KIND, next -> add(batches, next, complete), kind.name());
      }
    }
    return applied.get();
  }

  private static void add(
      Batches<Change> batches, Spool.Spooled next, UnaryOperator<Change> complete) {
    if (next.change().isPartial()) {
      Change completed = complete.apply(next.change());
      batches.add(completed, completed.row().toJson().length);
    } else {
      batches.add(next.change(), next.bytes());
    }
  }

  private long write(OpenCopy copy, List<Change> changes) {
    long applied = 0;
    for (Outcome outcome : copy.write(changes)) {
      if (outcome instanceof Outcome.Applied) {
        applied++;
      } else if (whyNotRepaired.size() < EXAMPLES) {
        whyNotRepaired.add(
            outcome instanceof Outcome.Failed failed
                ? SinkView.reason(failed.cause())
                : "their guards are newer than anything in the log. If that is wrong, clear the table's guards and repair again");
      }
    }
    return applied;
  }

  Set<String> whyNotRepaired() {
    return whyNotRepaired;
  }
}
