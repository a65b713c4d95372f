package io.cdcsink.operations.internal.rebuild;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.backfill.Fill;
import io.cdcsink.operations.internal.copy.ExtraRows;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.source.ExactRows;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.operations.internal.verify.SourceVerification;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Replacement;
import io.cdcsink.source.database.RowPage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Rows from the source database. The live target's guards show which keys have changed since, so
 * catching up needs no log.
 */
public final class FromDatabase implements Refill {
  private static final String VERIFIED = "verified ";

  private final Replacement replacement;
  private final Pace pace;
  private final Map<Table, Change> samples = new HashMap<>();
  private final Set<Table> withUnknownKeys = new HashSet<>();
  private final SourceSession session;

  public FromDatabase(PipelineView pipeline, SinkView next, Replacement replacement, Pace pace) {
    this.replacement = replacement;
    this.pace = pace;
    session = new SourceSession(pipeline, List.of(next), List.of(), pace);
  }

  /** The sink of the new targets, which the session has open. */
  public OpenCopy copy() {
    return session.copies().get(0);
  }

  @Override
  public List<Table> tables() {
    return session.tables().stream().map(SourceTable::table).toList();
  }

  @Override
  public long fill(List<Table> tables, Job job, CheckedWrites writes) {
    session.keepOnly(tables);
    requireAllTables(tables);
    for (SourceTable table : session.tables()) {
      // One row shows an unread column before the long work begins.
      table.read(null, 1, Long.MAX_VALUE);
      requireAllColumns(table);
    }
    try (var fill = new Fill(session, job)) {
      fill.run();
      long total = fill.rows();
      for (SourceTable table : session.tables()) {
        verify(table, total, job, writes);
      }
      return total;
    }
  }

  private void requireAllTables(List<Table> chosen) {
    List<Table> lost = TableChoice.sharingTargets(session.unreadTables(), chosen, replacement);
    if (!lost.isEmpty()) {
      throw new SetupException(
          "The new target would lack the rows of %s, so nothing was swapped. %s"
              .formatted(lost, String.join(" ", session.caveats())));
    }
  }

  private static void requireAllColumns(SourceTable table) {
    Optional<String> unread = table.caveat();
    if (unread.isPresent()) {
      throw new SetupException(
          ("The new target would lack columns, so nothing was swapped. %s If the connector does leave"
                  + " them out, give its column.* properties under sourceDatabase.connector.")
              .formatted(unread.get()));
    }
  }

  /** The source has moved on since the fill, so a row is wrong only if writing it again fails. */
  private void verify(SourceTable table, long total, Job job, CheckedWrites writes) {
    String name = VERIFIED + table.table();
    String cursor = job.get(name);
    do {
      RowPage page = session.read(table, cursor);
      List<Change> shaped = shape(page.rows(), writes);
      List<Optional<Copy.Found>> found = shaped.isEmpty() ? List.of() : copy().read(shaped);
      List<Key> differing =
          IntStream.range(0, shaped.size())
              .filter(i -> !CheckedWrites.isRight(shaped.get(i), found.get(i)))
              .mapToObj(i -> shaped.get(i).key())
              .toList();
      if (!differing.isEmpty()) {
        write(table.lookUp(differing), writes);
      }
      requireAllColumns(table);
      writes.requireRight();
      job.add(VERIFIED, page.rows().size());
      pace.progress().at("verifying", job.count(VERIFIED), total);
      cursor = page.next();
      if (cursor != null && job.isSaveDue()) {
        job.put(name, cursor);
        job.save();
      }
    } while (cursor != null);
  }

  private List<Change> shape(List<Change> rows, CheckedWrites writes) {
    List<Change> kept = new ArrayList<>();
    for (Change row : rows) {
      Shaped shaped = session.shape(copy(), row);
      if (shaped.failure() != null) {
        writes.reject(row, SinkView.reason(shaped.failure()));
      } else if (shaped.change() != null) {
        kept.add(shaped.change());
      }
    }
    kept.stream()
        .filter(change -> change.after() != null)
        .findFirst()
        .ifPresent(
            change -> {
              samples.putIfAbsent(change.table(), OpenCopy.probe(change));
              copy().rememberEnvelope(change);
            });
    return kept;
  }

  private void write(SourceTable.Found found, CheckedWrites writes) {
    writes.write(shape(found.deletes(), writes));
    writes.write(shape(found.page().rows(), writes));
  }

  @Override
  public void catchUp(CheckedWrites writes, boolean writesAreHeld) {
    for (SourceTable table : session.tables()) {
      carryTruncate(table.table(), writes);
      var done = new AtomicLong();
      try (var batches =
          new Batches<Map.Entry<String, Guard>>(
              keys -> {
                if (!withUnknownKeys.contains(table.table()) && !rewrite(table, keys, writes)) {
                  withUnknownKeys.add(table.table());
                }
                pace.progress().at("catching up", done.addAndGet(keys.size()));
              })) {
        // Small batches, since the rows' sizes are unknown until they are read.
        replacement
            .behind(table.table())
            .toIterable(1_000)
            .forEach(key -> batches.add(key, 32 << 10));
      }
      if (writesAreHeld && withUnknownKeys.contains(table.table())) {
        rewriteAll(table, writes);
      }
      requireAllColumns(table);
    }
  }

  private void carryTruncate(Table table, CheckedWrites writes) {
    Change sample = samples.get(table);
    Guard floor = sample == null ? null : writes.live().read(sample).floor();
    if (sample != null && floor != null && !floor.equals(copy().read(sample).floor())) {
      copy()
          .truncate(
              Change.builder(table, Operation.TRUNCATE, floor.version())
                  .sourceTime(floor.sourceTime())
                  .build());
    }
  }

  /**
   * False if the live target's names for these rows are not their keys, as with ids of the user's.
   */
  private boolean rewrite(
      SourceTable table, List<Map.Entry<String, Guard>> behind, CheckedWrites writes) {
    Map<Key, Guard> guards = new LinkedHashMap<>();
    behind.forEach(each -> guards.put(Key.ofText(each.getKey()), each.getValue()));
    SourceTable.Found found;
    try {
      found = table.lookUp(guards.keySet());
    } catch (BadChangeException | IllegalArgumentException notAKey) {
      return false;
    }
    try {
      List<Change> rows = ExactRows.changesOf(found);
      List<Optional<Copy.Found>> stored =
          writes.live().read(rows.stream().map(OpenCopy::probe).toList());
      for (int i = 0; i < rows.size(); i++) {
        Guard listed = guards.get(rows.get(i).key());
        Guard now = stored.get(i).map(Copy.Found::guard).orElse(null);
        if (listed == null
            || now == null
            || listed.refuses(rows.get(i).toBuilder().version(now.version()).build())) {
          return false;
        }
      }
    } catch (BadChangeException | SetupException | IllegalArgumentException notAKey) {
      return false;
    }
    found.deletes().stream()
        .filter(delete -> session.shape(copy(), delete).change() == null)
        .forEach(
            delete ->
                writes.reject(
                    delete,
                    "a filter has kept a deleted row, which the source database cannot give back"));
    write(found, writes);
    return true;
  }

  /**
   * One pass over the table, which also removes the rows that the source has lost since the fill.
   */
  private void rewriteAll(SourceTable table, CheckedWrites writes) {
    try (var scratch = new Scratch()) {
      var extras = new ExtraRows(scratch, copy(), done -> pace.progress().at("scanning", done));
      RowPage began = session.now();
      Optional.ofNullable(samples.get(table.table()))
          .ifPresent(sample -> extras.note(copy().read(sample).target(), null));
      String cursor = null;
      do {
        RowPage page = session.read(table, cursor);
        List<Change> shaped = shape(page.rows(), writes);
        if (!shaped.isEmpty()) {
          writes.write(shaped);
          copy().read(shaped.stream().map(OpenCopy::probe).toList()).stream()
              .flatMap(Optional::stream)
              .forEach(found -> extras.note(found.target(), found.id()));
        }
        cursor = page.next();
      } while (cursor != null);
      extras.find(Set.of(table.table()));
      extras.remove(new Guard(began.version(), began.time(), true));
    }
  }

  @Override
  public List<String> finish() {
    SourceVerification.forgetUnfinished(session);
    return session.caveats();
  }

  /** The source database's present time. */
  public Instant now() {
    return session.now().time();
  }

  @Override
  public void close() {
    session.close();
  }
}
