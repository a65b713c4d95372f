package io.cdcsink.operations.internal.sweep;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.internal.tools.SweptRows;
import io.cdcsink.operations.internal.copy.ExtraRows;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Lists one table's ghosts, and removes them from the copies if asked to. */
public final class TableSweep {
  private static final int EXAMPLES = 100;

  private final Setting setting;
  private final Table table;
  private final Snapshots.Snapshot snapshot;
  private final List<String> examples = new ArrayList<>();
  private final LongStream.Builder hashes = LongStream.builder();
  private long room;
  private long found;
  private long failed;

  /**
   * What the tables of one sweep share.
   *
   * @param database spares the rows that it still has; null if the pipeline names none
   */
  public record Setting(
      PipelineView pipeline,
      Ghosts ghosts,
      List<OpenCopy> copies,
      @Nullable SourceTables database,
      boolean removes,
      Pace pace) {}

  public TableSweep(Setting setting, Table table, Snapshots.Snapshot snapshot) {
    this.setting = setting;
    this.table = table;
    this.snapshot = snapshot;
  }

  /** Gives the record with this table's ghosts added, as far as it has room. */
  public SweptRows run(SweptRows earlier, boolean logHasGaps) {
    room = SweptRows.MAX_KEYS - earlier.size();
    setting.copies.forEach(copy -> copy.rememberEnvelope(setting.ghosts.sample(table)));
    setting.ghosts.forEach(
        table,
        snapshot.version(),
        batch -> {
          List<Change> ghosts =
              absentFromDatabase(batch.stream().filter(change -> !earlier.covers(change)).toList());
          for (Change ghost : ghosts) {
            note(ghost.key().id());
            if (room-- > 0) {
              hashes.add(SweptRows.hash(ghost.key()));
            }
          }
          for (int from = 0, size = setting.pace.rowsPerStep(batch.size());
              setting.removes && from < ghosts.size();
              from += size) {
            List<Change> part = ghosts.subList(from, Math.min(ghosts.size(), from + size));
            setting.pace.spend(
                setting.copies.stream().mapToInt(copy -> remove(part, copy)).max().orElse(0));
          }
          setting.pace.progress().at("sweeping " + table, found);
        });
    if (setting.ghosts.knowsAllKeys() && !logHasGaps) {
      setting.copies.stream()
          .filter(copy -> copy.isReadable() && copy.view().takes(table))
          .forEach(this::sweepExpiredRows);
    }
    return failed > 0
        ? earlier
        : earlier.plus(SweptRows.of(table, snapshot.version(), hashes.build()));
  }

  private void note(String key) {
    if (found++ < EXAMPLES) {
      examples.add(key);
    }
  }

  private List<Change> absentFromDatabase(List<Change> ghosts) {
    if (setting.database == null || ghosts.isEmpty()) {
      return ghosts;
    }
    Set<Key> absent =
        setting
            .database
            .table(table)
            .lookUp(ghosts.stream().map(Change::key).toList())
            .deletes()
            .stream()
            .map(Change::key)
            .collect(toSet());
    return ghosts.stream().filter(ghost -> absent.contains(ghost.key())).toList();
  }

  private @Nullable Change shape(Change change, OpenCopy copy) {
    return setting.pipeline.shape(change).then(copy.view()::shape).change();
  }

  /**
   * Each tombstone is just above its key's newest change, so any later change wins. Gives the
   * writes.
   */
  private int remove(List<Change> ghosts, OpenCopy copy) {
    List<Change> deletes = new ArrayList<>();
    for (Change ghost : ghosts) {
      Change delete =
          OpenCopy.probe(ghost).toBuilder().version(ghost.version().followedBy(0)).build();
      Shaped shaped = setting.pipeline.shape(delete).then(copy.view()::shape);
      failed += shaped.failure() == null ? 0 : 1;
      Optional.ofNullable(shaped.change()).ifPresent(deletes::add);
    }
    if (copy.isReadable() && !deletes.isEmpty()) {
      // A sweep that was killed has left some of the tombstones already.
      Iterator<Optional<Copy.Found>> stored = copy.read(deletes).iterator();
      deletes =
          deletes.stream()
              .filter(
                  delete ->
                      stored
                          .next()
                          .filter(
                              each -> each.id() == null && Guard.of(delete).equals(each.guard()))
                          .isEmpty())
              .toList();
    }
    failed += copy.write(deletes).stream().filter(Outcome.Failed.class::isInstance).count();
    return deletes.size();
  }

  /** The copy's rows from before the snapshot, of which the log has no record any more. */
  private void sweepExpiredRows(OpenCopy copy) {
    Change sample = setting.ghosts.sample(table);
    if (shape(OpenCopy.probe(sample), copy) == null) {
      return;
    }
    try (var scratch = new Scratch()) {
      var extras =
          new ExtraRows(
              scratch, copy, done -> setting.pace.progress().at("scanning " + copy.name(), done));
      setting.ghosts.forEachKey(
          table,
          batch ->
              copy
                  .read(
                      batch.stream()
                          .map(
                              change ->
                                  OpenCopy.probe(requireNonNullElse(shape(change, copy), change)))
                          .toList())
                  .stream()
                  .flatMap(Optional::stream)
                  .forEach(each -> extras.note(each.target(), each.id())));
      extras.find(Set.of(table));
      extras.dismissUnguarded();
      extras.dismissFrom(snapshot.version());
      extras.examples().stream()
          .limit(Math.max(0, EXAMPLES - examples.size()))
          .forEach(each -> examples.add(copy.name() + ": " + each.key()));
      found += extras.count();
      if (setting.removes && extras.count() > 0) {
        extras.remove(null);
        failed += extras.count();
      }
    }
  }

  public long found() {
    return found;
  }

  public long failed() {
    return failed;
  }

  public List<String> examples() {
    return List.copyOf(examples);
  }

  /** Whether some ghosts have only their tombstones for a record. */
  public boolean hasOverflowed() {
    return room < 0;
  }
}
