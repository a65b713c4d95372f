package io.cdcsink.operations.internal.source;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.operations.internal.copy.ExtraRows;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.database.RowPage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds one copy's rows that the source database does not have. A scan of the copy gives no keys to
 * look up, so each source row claims its row in the copy, and the rest are extra. A row counts only
 * if two passes over the source both lack it, and it stays unchanged while the stream catches up.
 */
public final class RowsNotInSource implements AutoCloseable {
  private final SourceSession session;
  private final OpenCopy copy;
  private final StreamLag lag;
  private final RowPage began;
  private final Scratch scratch = new Scratch();
  private final ExtraRows extras;
  private final Set<Table> withTarget = new HashSet<>();
  private @Nullable Guard absentAt;
  private boolean keepsDeletedRows;
  private long inFlight;

  /** {@code began} was read before any row that is going to {@link #claim}. */
  public RowsNotInSource(SourceSession session, OpenCopy copy, StreamLag lag, RowPage began) {
    this.session = session;
    this.copy = copy;
    this.lag = lag;
    this.began = began;
    extras =
        new ExtraRows(
            scratch, copy, done -> session.pace().progress().at("scanning " + copy.name(), done));
  }

  /** Takes a source row, and what the copy has for its key. */
  public void claim(Change row, Copy.Found found) {
    extras.note(found.target(), found.id());
    if (found.target() != null && !withTarget.contains(row.table()) && !isFiltered(row)) {
      withTarget.add(row.table());
      keepsDeletedRows |= isFiltered(OpenCopy.probe(row));
    }
  }

  private boolean isFiltered(Change change) {
    Shaped shaped = session.shape(copy, change);
    return shaped.change() == null && shaped.failure() == null;
  }

  /** The change by which the copy is asked for a source row's place. */
  public Change probe(Change row) {
    Change shaped = session.shape(copy, row).change();
    return OpenCopy.probe(shaped == null ? row : shaped);
  }

  /** Has every source row claim its place, for a caller that has not been through them all. */
  public void claimAll() {
    forEachPage(
        "matching rows of ",
        rows -> {
          Iterator<Optional<Copy.Found>> answers =
              copy.read(rows.stream().map(this::probe).toList()).iterator();
          rows.forEach(row -> answers.next().ifPresent(found -> claim(row, found)));
        });
  }

  /**
   * Once every source row has claimed its place. Rows with no guard count unless {@code onlyOurs}.
   */
  public ExtraRows find(boolean onlyOurs) {
    Set<Table> tables = session.tablesOf(copy);
    tables.stream()
        .filter(table -> !withTarget.contains(table))
        .forEach(this::noteTargetOfEmptyTable);
    extras.find(tables);
    if (onlyOurs) {
      extras.dismissUnguarded();
    }
    if (extras.count() > 0 && !keepsDeletedRows) {
      RowPage between = session.now();
      absentAt = new Guard(between.version(), between.time(), true);
      inFlight += extras.dismissWritten(began.version(), between.readUpTo());
      dismissChanged();
      if (extras.count() > 0) {
        forEachPage(
            "confirming extra rows of ",
            rows -> inFlight += extras.dismiss(rows.stream().map(this::probe).toList()));
        dismissChanged();
      }
    }
    return extras;
  }

  /** After {@link #find}: the rows that a stopped pipeline is going to delete are in flight. */
  public void dismissWaitingDeletes(WaitingChanges waiting) {
    if (extras.count() == 0 || keepsDeletedRows || !waiting.areKnown() || session.isRunning()) {
      return;
    }
    Set<Table> tables = session.tablesOf(copy);
    try (var batches = new Batches<Change>(probes -> inFlight += extras.dismiss(probes))) {
      waiting.forEachDelete(
          session.now().readUpTo(),
          delete -> {
            if (tables.contains(delete.table())) {
              batches.add(probe(delete), delete.row().toJson().length);
            }
          });
    }
  }

  private void dismissChanged() {
    if (extras.count() > 0 && lag.awaitPassing(session.now().readUpTo())) {
      inFlight += extras.dismissChanged();
    }
  }

  /** With no row to ask about, any key shows where the table's rows would be. */
  private void noteTargetOfEmptyTable(Table table) {
    Change probe = OpenCopy.probe(table, Key.ofText("0"));
    try {
      String target = copy.read(probe).target();
      extras.note(target, null);
      if (target != null) {
        withTarget.add(table);
        keepsDeletedRows |= isFiltered(probe);
      }
    } catch (BadChangeException | SetupException needsARealKey) {
      // The caveats name the table.
    }
  }

  private void forEachPage(String step, Consumer<List<Change>> visitor) {
    long total = session.estimatedRows();
    long done = 0;
    for (SourceTable table : session.tables()) {
      String cursor = null;
      for (boolean more = copy.view().takes(table.table()); more; more = cursor != null) {
        RowPage page = session.read(table, cursor);
        if (!page.rows().isEmpty()) {
          visitor.accept(page.rows());
        }
        done += page.rows().size();
        session.pace().progress().at(step + copy.name(), done, total);
        cursor = page.next();
      }
    }
  }

  /**
   * Whether a filter passes over deletes, so that the copy is meant to outlast the source's rows.
   */
  public boolean keepsDeletedRows() {
    return keepsDeletedRows;
  }

  /** The rows that seemed extra only until the stream had caught up. */
  public long inFlight() {
    return inFlight;
  }

  /** Removes the rows that were found, and gives the number that are gone. */
  public long remove() {
    return keepsDeletedRows ? 0 : extras.remove(absentAt);
  }

  public List<String> caveats() {
    List<String> caveats = new ArrayList<>();
    session.tablesOf(copy).stream()
        .filter(table -> !withTarget.contains(table))
        .forEach(
            table ->
                caveats.add(
                    "No target of %s was found in %s, so extra rows were not looked for there."
                        .formatted(table, copy.name())));
    if (keepsDeletedRows && extras.count() > 0) {
      caveats.add(
          "A filter keeps deletes from %s, so %d rows that the source lacks are left alone."
              .formatted(copy.name(), extras.count()));
    }
    if (extras.foreign() > 0) {
      caveats.add(
          "%d rows in the targets of %s may be those of other source tables or sinks, and are left alone."
              .formatted(extras.foreign(), copy.name()));
    }
    return caveats;
  }

  @Override
  public void close() {
    scratch.close();
  }
}
