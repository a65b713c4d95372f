package io.cdcsink.iceberg.internal;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.iceberg.internal.commit.TableCommit;
import io.cdcsink.iceberg.internal.copy.HistoryIndexes;
import io.cdcsink.iceberg.internal.marks.Commits;
import io.cdcsink.iceberg.internal.partial.MissingRows;
import io.cdcsink.iceberg.internal.stage.Stage;
import io.cdcsink.iceberg.internal.stage.StagedTable;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Staging;
import io.cdcsink.sink.Targets;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The sink between its opening and its closing. One thread stages changes while another commits the
 * stage before, and a third reads, so that a long commit holds up neither.
 */
public final class OpenWarehouse {
  private final Warehouse warehouse;
  private final Targets targets;
  private final long commitBytes;
  private final Commits commits = new Commits();
  private final HistoryIndexes indexes;
  private final MissingRows missingRows;
  private final BlockingThread stager = new BlockingThread("stage");
  private final BlockingThread committer = new BlockingThread("commit");
  private final BlockingThread reader = new BlockingThread("read");
  private volatile @Nullable Stage filling;
  private volatile @Nullable SealedStage sealed;
  private volatile double fillingFullness;

  /** A stage that takes no more changes, and how far its commit has come. */
  private final class SealedStage {
    final Stage stage;
    final double fullness;
    private final List<StagedTable> tables;
    private int done;
    private @Nullable TableCommit unfinished;

    SealedStage(Stage stage) {
      this.stage = stage;
      fullness = stage.fullness(commitBytes);
      tables = List.copyOf(stage.tables());
    }

    /** Goes on from where a failed call ended. */
    void commit(Staging.VersionCheck check) {
      for (; done < tables.size(); done++) {
        if (unfinished == null) {
          unfinished = new TableCommit(warehouse, tables.get(done), commits);
        }
        unfinished.run(check);
        unfinished = null;
      }
    }
  }

  private OpenWarehouse(Warehouse warehouse, Targets targets, long commitBytes) {
    this.warehouse = warehouse;
    this.targets = targets;
    this.commitBytes = commitBytes;
    indexes = new HistoryIndexes(warehouse);
    missingRows = new MissingRows(warehouse);
  }

  public static Mono<OpenWarehouse> open(
      Callable<Warehouse> catalog, Targets targets, long commitBytes) {
    return connect(() -> new OpenWarehouse(catalog.call(), targets, commitBytes));
  }

  /** Makes a first call of a catalog, whose failure comes out as one of the engine's kinds. */
  public static <T> Mono<T> connect(Callable<T> call) {
    return Mono.using(
        () -> new BlockingThread("open"), thread -> thread.call(call), BlockingThread::close);
  }

  public Mono<List<Outcome>> stage(List<Change> changes) {
    return stager.call(
        () -> {
          Stage stage = filling == null ? new Stage(targets) : filling;
          filling = stage;
          List<Outcome> outcomes =
              stage.add(changes, (target, own) -> missingRows.among(target, own, stages()));
          fillingFullness = stage.fullness(commitBytes);
          return outcomes;
        });
  }

  /** The older first. */
  private List<Stage> stages() {
    SealedStage before = sealed;
    return Stream.of(before == null ? null : before.stage, filling)
        .filter(Objects::nonNull)
        .toList();
  }

  public double fullness() {
    SealedStage before = sealed;
    return fillingFullness + (before == null ? 0 : before.fullness);
  }

  public Mono<Void> commit(Staging.VersionCheck check) {
    Mono<Boolean> commitSealed = committer.call(() -> commitSealed(check));
    return commitSealed.then(stager.call(this::seal)).then(commitSealed).then();
  }

  private boolean seal() {
    Stage stage = filling;
    if (stage != null) {
      if (sealed != null) {
        throw new UnavailableException("another run of this sink is committing");
      }
      filling = null;
      fillingFullness = 0;
      sealed = new SealedStage(stage);
    }
    return true;
  }

  private boolean commitSealed(Staging.VersionCheck check) {
    SealedStage due = sealed;
    if (due != null) {
      due.commit(check);
      sealed = null;
      due.stage.close();
    }
    return true;
  }

  /** For a caller that will not commit. A change that the history has is answered as replayed. */
  public Mono<List<Outcome>> writeNow(List<Change> changes) {
    return committer.call(
        () -> {
          try (var stage = new Stage(targets)) {
            List<Outcome> outcomes =
                stage.add(
                    changes,
                    (target, own) -> new MissingRows(warehouse).among(target, own, List.of()));
            Map<StagedTable, BitSet> replayed = new HashMap<>();
            stage
                .tables()
                .forEach(
                    table ->
                        replayed.put(table, new TableCommit(warehouse, table, commits).run(null)));
            Map<StagedTable, Integer> counts = new HashMap<>();
            for (int i = 0; i < changes.size(); i++) {
              StagedTable table = stage.tableOf(changes.get(i));
              if (outcomes.get(i) instanceof Outcome.Applied
                  && requireNonNull(replayed.get(table))
                      .get(counts.merge(table, 1, Integer::sum) - 1)) {
                outcomes.set(i, Outcome.replayed());
              }
            }
            return outcomes;
          }
        });
  }

  public <T> Mono<T> withCommits(BiFunction<Warehouse, Commits, T> work) {
    return reader.call(() -> work.apply(warehouse, commits));
  }

  /** On the committing thread, since building an index takes too long for the marks to wait. */
  public <T> Mono<T> withIndexes(Function<HistoryIndexes, T> work) {
    return committer.call(() -> work.apply(indexes));
  }

  /** Changes that are still staged are dropped. No checkpoint has passed them. */
  public Mono<Void> close() {
    return stager
        .call(
            () -> {
              try (warehouse;
                  indexes) {
                stages().forEach(Stage::close);
                return true;
              }
            })
        .doFinally(signal -> List.of(stager, committer, reader).forEach(BlockingThread::close))
        .then();
  }
}
