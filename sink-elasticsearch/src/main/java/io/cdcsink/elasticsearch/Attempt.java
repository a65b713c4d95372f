package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.elasticsearch.Documents.Absent;
import io.cdcsink.elasticsearch.Documents.Below;
import io.cdcsink.elasticsearch.Documents.Condition;
import io.cdcsink.elasticsearch.Documents.Conflict;
import io.cdcsink.elasticsearch.Documents.Done;
import io.cdcsink.elasticsearch.Documents.Failed;
import io.cdcsink.elasticsearch.Documents.Found;
import io.cdcsink.elasticsearch.Documents.Missing;
import io.cdcsink.elasticsearch.Documents.Place;
import io.cdcsink.elasticsearch.Documents.Result;
import io.cdcsink.elasticsearch.Documents.Stored;
import io.cdcsink.elasticsearch.Documents.Write;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change's way through the protocol: from what was read, it decides what to write. No I/O.
 *
 * <p>With no document, a write's only condition is its {@code _version}, which must be above the
 * last. That is safe only if all writers choose the same one, whether or not the node has forgotten
 * the last delete. So a tombstone names its delete's {@code _version}, the fence. A writer first
 * makes sure that the fence stands, and then goes one above it.
 */
final class Attempt {
  final Change change;
  final Place place;

  /** The change's table, under each of its names. */
  final List<Table> names;

  /** To be written first; null if this round needs none. */
  @Nullable Write tombstoneWrite;

  @Nullable Write documentWrite;

  /** The document as this attempt left it, less its version and row; null unless it put one. */
  @Nullable Found written;

  private @Nullable Outcome outcome;

  /** Null if the write only sets a fence, and another round follows. */
  private @Nullable Outcome outcomeOnceWritten = Outcome.applied();

  private Guard guard;

  /** A {@code _version} that the place is known to have reached. */
  private long reached;

  private boolean missedRow;

  Attempt(Change change, Place place, List<Table> names) {
    this.names = names;
    this.change = change;
    this.place = place;
    this.guard = Guard.of(change);
  }

  /** Attempts with equal values share a floor. */
  record Origin(String target, Table table) {}

  Origin origin() {
    return new Origin(place.index(), change.table());
  }

  /** Null while it needs another round. */
  @Nullable Outcome outcome() {
    return outcome;
  }

  /** Plans from our own last write if that is enough, and says whether it was. */
  boolean planFromMemory(@Nullable Found last) {
    // A refusal is never taken from memory: the copy may have been emptied since.
    if (last == null || change.after() == null || change.isPartial() || refuses(last)) {
      return false;
    }
    plan(last, new Missing(), new Missing());
    return true;
  }

  void plan(Stored document, Stored tombstone, Stored floor) {
    tombstoneWrite = null;
    documentWrite = null;
    outcomeOnceWritten = Outcome.applied();
    for (Stored read : List.of(document, tombstone, floor)) {
      if (read instanceof Failed failed) {
        outcome = Outcome.failed(failed.cause());
        return;
      }
    }
    Found found = document instanceof Found existing ? existing : null;
    if (refuses(floor)) {
      planBelowFloor(found, guardOf(floor));
    } else if (refuses(document) || refuses(tombstone)) {
      outcome = Outcome.stale(guardOf(refuses(document) ? document : tombstone));
    } else if (found == null && change.isPartial()) {
      missRow();
    } else if (found == null && reached < StoredGuards.fenceOf(tombstone)) {
      documentWrite = new Write(place, null, new Below(StoredGuards.fenceOf(tombstone)));
      outcomeOnceWritten = null;
    } else if (change.after() == null) {
      planDelete(found, tombstone);
    } else {
      planPut(found);
    }
  }

  /** A write that crossed the truncate may have left a document that the truncate did not see. */
  private void planBelowFloor(@Nullable Found found, Guard floor) {
    if (found != null && found.guard() != null && isBelow(found.guard(), floor)) {
      documentWrite = new Write(place, null, found.revision());
      outcomeOnceWritten = Outcome.stale(floor);
    } else {
      outcome = Outcome.stale(floor);
    }
  }

  static boolean isBelow(Guard guard, Guard floor) {
    return guard.version().isComparableTo(floor.version())
        && guard.version().compareTo(floor.version()) < 0;
  }

  /** Only the second time, since the tombstone may have been read just before a delete. */
  private void missRow() {
    if (missedRow) {
      outcome = Outcome.failed(new MissingRowException());
    }
    missedRow = true;
  }

  private void planDelete(@Nullable Found found, Stored tombstone) {
    Found last = tombstone instanceof Found existing ? existing : null;
    long fence =
        found == null
            ? reached + 1
            : Math.max(found.version() + 1, StoredGuards.fenceOf(tombstone));
    tombstoneWrite =
        new Write(
            StoredGuards.tombstoneOf(place),
            StoredGuards.tombstone(place, change.table(), guardAfter(last), fence),
            last != null ? last.revision() : new Absent());
    // Sent even if there is no document: it fences a create that is still in flight.
    documentWrite = new Write(place, null, conditionFor(found));
  }

  private void planPut(@Nullable Found found) {
    try {
      Row row =
          change.isPartial() && found != null
              ? StoredRows.merged(change, found.row())
              : change.row();
      guard = guardAfter(found);
      documentWrite =
          new Write(place, StoredGuards.document(row, change.table(), guard), conditionFor(found));
    } catch (BadChangeException e) {
      outcome = Outcome.failed(e);
    }
  }

  private Guard guardAfter(@Nullable Found last) {
    return last == null || last.guard() == null ? Guard.of(change) : last.guard().after(change);
  }

  /** Unlike a plain create, this loses to a delete that lands first. */
  private Condition conditionFor(@Nullable Found found) {
    return found != null ? found.revision() : new Below(reached + 1);
  }

  void tombstoneEnded(Result result) {
    tombstoneWrite = null;
    if (!(result instanceof Done)) {
      documentWrite = null;
    }
    if (result instanceof Failed failed) {
      outcome = Outcome.failed(failed.cause());
    }
  }

  void documentEnded(Result result) {
    boolean put = documentWrite != null && documentWrite.source() != null;
    if (result instanceof Done
        && documentWrite != null
        && documentWrite.condition() instanceof Below below) {
      reached = below.version();
    }
    documentWrite = null;
    if (result instanceof Done done) {
      outcome = outcomeOnceWritten;
      written = put ? new Found(done.revision(), 0, guard, Row.empty()) : null;
    } else if (result instanceof Conflict conflict) {
      reached = Math.max(reached, conflict.version());
    } else if (result instanceof Failed failed) {
      outcome = Outcome.failed(failed.cause());
    }
  }

  /** After a put: if a truncate has come meanwhile, another round removes the document again. */
  void checkFloor(Stored floor) {
    if (floor instanceof Failed || refuses(floor)) {
      written = null;
      outcome = floor instanceof Failed failed ? Outcome.failed(failed.cause()) : null;
    }
  }

  private boolean refuses(Stored stored) {
    return stored instanceof Found found && found.guard() != null && found.guard().refuses(change);
  }

  private static Guard guardOf(Stored refusing) {
    return requireNonNull(((Found) refusing).guard());
  }
}
