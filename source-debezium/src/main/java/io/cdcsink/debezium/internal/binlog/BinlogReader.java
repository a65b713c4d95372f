package io.cdcsink.debezium.internal.binlog;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.database.internal.mysql.Binlog;
import io.cdcsink.debezium.internal.engine.BlockingCall;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.Notice;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Takes the snapshots that are due, and then reads the log from before them. A table that is new to
 * it has no definition at the checkpoint, so the log is first read up to the present without it.
 */
final class BinlogReader implements SourceReader {
  private static final int MAX_NOTICES = 20;

  /** Saving a checkpoint in the server writes to its log, which would move the checkpoint again. */
  private static final Duration QUIET_CHECKPOINTS = Duration.ofSeconds(10);

  private final BinlogSource source;
  private final Assignments assignments;
  private final BinlogCheckpoints checkpoints;
  private final BinlogServer server;
  private final List<Notice> notices = new CopyOnWriteArrayList<>();
  private volatile boolean closed;
  private boolean hasConnected;
  private Set<String> tables = Set.of();
  private @Nullable BinlogProgress progress;
  private BinlogServer.@Nullable Catalog target;
  private @Nullable Snapshots snapshots;
  private @Nullable BinlogEngine engine;
  private boolean atEnd;
  private long quietUntil = System.nanoTime();

  BinlogReader(BinlogSource source, Assignments assignments) {
    this.source = source;
    this.assignments = assignments;
    checkpoints = new BinlogCheckpoints(source, assignments.hasCheckpointStore());
    server = checkpoints.server();
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    return BlockingCall.of(this::next);
  }

  private synchronized @Nullable List<Page> next() throws InterruptedException {
    try {
      return closed ? null : progress == null ? start() : step(progress);
    } catch (UnavailableException outage) {
      stopReading();
      if (!hasConnected) {
        throw new SetupException(outage.getMessage() + ". Check the address.");
      }
      throw outage;
    }
  }

  private List<Page> start() {
    server.requireRowLog();
    hasConnected = true;
    server.claim();
    Checkpoint kept = checkpoints.checkpoints().get(source.name());
    BinlogProgress first = BinlogProgress.first(server.id(), server.catalog(Set.of()).place());
    checkpoints.createTable();
    Position stored =
        requireNonNull(assignments.assign(List.of(new Partition(source.name(), "", kept))).block())
            .get(source.name());
    BinlogProgress from = stored == null ? first : BinlogProgress.of(stored);
    tables =
        !source.named().isEmpty()
            ? source.named()
            : from.definitions().isEmpty() && from.due().isEmpty()
                ? server.keyedTables()
                : from.tables();
    for (String table : from.definitions().keySet()) {
      from = tables.contains(table) ? from : from.losing(table);
    }
    progress = from;
    return List.of();
  }

  private @Nullable List<Page> step(BinlogProgress from) throws InterruptedException {
    if (engine != null) {
      return stream(from, engine);
    }
    if (snapshots == null) {
      server.claim();
      server.requireNoGap(from);
    }
    boolean lacksDefinitions = !from.definitions().keySet().containsAll(tables);
    Optional<String> due = from.due().keySet().stream().filter(tables::contains).findFirst();
    if (!lacksDefinitions && due.isPresent()) {
      return snapshot(from, due.get());
    }
    stopReading();
    if (atEnd) {
      return null;
    }
    server.requireRowLog();
    target = lacksDefinitions || source.stopAtEnd() ? server.catalog(tables) : null;
    if (target != null && (from.definitions().isEmpty() || target.place().equals(from.place()))) {
      return page(List.of(), arrived(from, target));
    }
    engine =
        new BinlogEngine(
            source,
            BinlogProperties.forStreaming(source, server, from, target != null),
            new Migrations(from.definitions(), this::noticeOfAlter));
    return List.of();
  }

  private List<Page> snapshot(BinlogProgress from, String table) {
    if (!source.takesSnapshots()) {
      if (BinlogProgress.TRUNCATE.equals(from.due().get(table))) {
        notice(table, "Changes to it were missed, and snapshot.mode is no_data.");
      }
      return page(List.of(), from.withDue(table, null));
    }
    if (snapshots == null) {
      snapshots = new Snapshots(source, server);
    }
    Snapshots.Step step = snapshots.next(from, table);
    return page(step.records(), step.progress());
  }

  private List<Page> stream(BinlogProgress from, BinlogEngine running) throws InterruptedException {
    BinlogServer.Catalog end = target;
    BinlogEngine.Batch batch = running.poll(end == null ? null : end.place());
    Set<String> replaced = running.migrations().replaced();
    if (!replaced.isEmpty()) {
      stopReading();
      BinlogProgress without = from;
      for (String table : replaced) {
        without = without.losing(table);
      }
      return page(List.of(), without);
    } else if (end != null && batch.atEnd()) {
      stopReading();
      return page(batch.records(), arrived(from, end));
    }
    Binlog.Place place = batch.place();
    if (place == null || (batch.records().isEmpty() && System.nanoTime() - quietUntil < 0)) {
      return List.of();
    }
    BinlogProgress next = running.migrations().advance(from, place);
    if (!batch.records().isEmpty()) {
      quietUntil = System.nanoTime();
    } else if (next.equals(from)) {
      return List.of();
    } else {
      quietUntil = System.nanoTime() + QUIET_CHECKPOINTS.toNanos();
    }
    return page(batch.records(), next);
  }

  private BinlogProgress arrived(BinlogProgress from, BinlogServer.Catalog catalog) {
    BinlogProgress next = from.at(catalog.place(), catalog.definitions());
    atEnd = source.stopAtEnd() && from.definitions().keySet().containsAll(tables);
    for (String table : tables) {
      if (!from.tables().contains(table)) {
        next = next.withDue(table, BinlogProgress.START);
      }
      if (requireNonNull(catalog.definitions().get(table))
          .matches("(?s).* ON (DELETE|UPDATE) (CASCADE|SET NULL).*")) {
        notice(
            table,
            "A foreign key of it cascades, and the log may lack the changes that this makes.");
      }
    }
    return next;
  }

  private List<Page> page(List<SourceRecord> records, BinlogProgress next) {
    progress = next;
    return List.of(new Page(source.name(), records, next.stored()));
  }

  private void noticeOfAlter(String table) {
    notice(table, "It was altered, and the log has no record of what that did to its older rows.");
  }

  private void notice(String table, String what) {
    if (notices.size() >= MAX_NOTICES) {
      notices.remove(0);
    }
    notices.add(
        new Notice(
            Instant.now(),
            source.table(table).toString(),
            what + " To compare its copies with it, run: cdcsink verify FILE --against source"));
  }

  @Override
  public List<Notice> notices() {
    return List.copyOf(notices);
  }

  @Override
  public Mono<Void> commit(Map<String, Checkpoint> finished) {
    return Mono.<Void>fromRunnable(() -> checkpoints.reset(finished))
        .subscribeOn(Schedulers.boundedElastic());
  }

  private synchronized void stopReading() throws InterruptedException {
    BinlogEngine stopping = engine;
    engine = null;
    if (snapshots != null) {
      snapshots.close();
      snapshots = null;
    }
    if (stopping != null) {
      stopping.stop();
    }
  }

  @Override
  public Mono<Void> close() {
    return Mono.fromCallable(
            () -> {
              closed = true;
              try (checkpoints) {
                stopReading();
              }
              return closed;
            })
        .subscribeOn(Schedulers.boundedElastic())
        .then();
  }
}
