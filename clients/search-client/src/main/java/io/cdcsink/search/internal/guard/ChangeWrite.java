package io.cdcsink.search.internal.guard;

import static io.cdcsink.internal.shared.Versions.isBefore;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.guard.Documents.Absent;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Below;
import io.cdcsink.search.internal.guard.Documents.Condition;
import io.cdcsink.search.internal.guard.Documents.Conflict;
import io.cdcsink.search.internal.guard.Documents.Done;
import io.cdcsink.search.internal.guard.Documents.Failed;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Missing;
import io.cdcsink.search.internal.guard.Documents.Result;
import io.cdcsink.search.internal.guard.Documents.Revision;
import io.cdcsink.search.internal.guard.Documents.Stored;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.search.internal.mapping.Mapping;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One change's way through the protocol: decides from the reads what to write. No I/O.
 *
 * <p>With no document, a write's only condition is its {@code _version}, which must be above the
 * last. That is safe only if all writers choose the same one, whether or not the node has forgotten
 * the last delete. So a tombstone names its delete's {@code _version}, the fence. A writer first
 * makes sure that the fence stands, and then goes one above it.
 */
public final class ChangeWrite {
  final Change change;
  final Address address;

  /** The change's table, under each of its names. */
  final List<Table> names;

  /** Is written before the document; null if this round needs no tombstone. */
  @Nullable Write tombstoneWrite;

  @Nullable Write documentWrite;

  /** Null unless the document was put. */
  @Nullable Revision written;

  final @Nullable String pipeline;
  final long hash;

  /** Whether this round skips the document's read. */
  boolean assumesNew;

  boolean wasNew;
  boolean wasRemembered;

  private @Nullable Outcome outcome;

  /** Null if the write only sets a fence, and another round follows. */
  private @Nullable Outcome outcomeOnceWritten = Outcome.applied();

  /** A {@code _version} that the place is known to have reached. */
  private long reached;

  private boolean missedRow;
  private @Nullable Predicate<String> jsonColumns;

  public ChangeWrite(Change change, Address address, List<Table> names, @Nullable String pipeline) {
    this.names = names;
    this.change = change;
    this.address = address;
    this.pipeline = pipeline;
    hash = RecentWrites.hash(address, change.table());
  }

  /** Takes note of what its index's mapping needs in a document, among those of its batch. */
  public void fitTo(Map<String, Mapping> mappingsByIndex) {
    Mapping mapping = mappingsByIndex.get(address.index());
    if (mapping == null || !mapping.hasJsonKeys()) {
      return;
    } else if (pipeline != null && !mapping.jsonColumns().isEmpty()) {
      throw new SetupException(
          "index %s was created for rows with no ingest pipeline, and would not search what one makes of the JSON in %s. Fill a new index"
              .formatted(address.index(), mapping.jsonColumns()));
    }
    jsonColumns = mapping::copiesKeysOf;
  }

  /** Null while the change needs another round. */
  @Nullable Outcome outcome() {
    return outcome;
  }

  /** Plans from the sink's own last write if the change is newer, and says whether it did. */
  boolean planFromMemory(@Nullable Found last) {
    // A refusal is never taken from memory: the copy may have been emptied since.
    if (last == null || !isWholeRow() || !isBelow(guardOf(last), Guard.of(change))) {
      return false;
    }
    wasRemembered = true;
    plan(last, new Missing(), new Missing());
    return true;
  }

  private boolean isWholeRow() {
    return change.after() != null && !change.isPartial();
  }

  /** An ingest pipeline runs before the condition is checked, so it is spared the guesses. */
  boolean mayAssumeNew() {
    return isWholeRow() && pipeline == null;
  }

  /** Plans a create without the document's read, or else leaves the change to the next round. */
  void planAsNew(Stored tombstone, Stored floor) {
    if (tombstone instanceof Missing && !refuses(floor)) {
      plan(new Missing(), tombstone, floor);
    }
  }

  void plan(Stored document, Stored tombstone, Stored floor) {
    tombstoneWrite = null;
    documentWrite = null;
    outcomeOnceWritten = Outcome.applied();
    wasNew = document instanceof Missing && tombstone instanceof Missing;
    for (Stored read : new Stored[] {document, tombstone, floor}) {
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
      failAsMissingRow();
    } else if (found == null && reached < StoredGuards.fenceOf(tombstone)) {
      documentWrite = new Write(address, null, new Below(StoredGuards.fenceOf(tombstone)));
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
      documentWrite = new Write(address, null, found.revision());
      outcomeOnceWritten = Outcome.stale(floor);
    } else {
      outcome = Outcome.stale(floor);
    }
  }

  public static boolean isBelow(Guard guard, Guard floor) {
    return isBefore(guard.version(), floor.version());
  }

  /** Only the second time, since the tombstone may have been read just before a delete. */
  private void failAsMissingRow() {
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
            StoredGuards.tombstoneOf(address),
            StoredGuards.tombstone(address, change.table(), guardAfter(last), fence),
            last != null ? last.revision() : new Absent());
    // Sent even if there is no document: it fences a create that is still in flight.
    documentWrite = new Write(address, null, conditionFor(found));
  }

  private void planPut(@Nullable Found found) {
    try {
      Row row =
          change.isPartial() && found != null
              ? change.mergedOver(asChange(found)).row()
              : change.row();
      ByteBuffer source =
          StoredGuards.document(row, change.table(), guardAfter(found), jsonColumns);
      documentWrite = new Write(address, source, conditionFor(found), pipeline);
    } catch (BadChangeException e) {
      outcome = Outcome.failed(e);
    }
  }

  private Change asChange(Found stored) {
    return Change.builder(change.table(), Operation.UPDATE, change.version())
        .after(stored.row())
        .build();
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
      written = put ? done.revision() : null;
    } else if (result instanceof Conflict conflict) {
      reached = Math.max(reached, conflict.version());
    } else if (result instanceof Failed failed) {
      // The server parses a row before it checks the condition, and a stale row is no dead letter.
      outcome =
          assumesNew && failed.cause() instanceof BadChangeException
              ? null
              : Outcome.failed(failed.cause());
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
