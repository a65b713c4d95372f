package io.cdcsink.differential.stream;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.debezium.DebeziumSource;
import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.Chance;
import io.cdcsink.differential.schema.Table;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Reads the source with cdcsink's own {@link DebeziumSource}, while the work goes on. */
public final class EmbeddedFeed implements Feed {
  private static final Duration POLL = Duration.ofMillis(20);

  private final SourceDatabase database;
  private final List<Table> tables;
  private final Pipelines pipelines;
  private final Chance chance;
  private @Nullable RunningPipeline running;
  private boolean begun;

  public EmbeddedFeed(
      SourceDatabase database, List<Table> tables, Pipelines pipelines, Chance chance) {
    this.database = database;
    this.tables = tables;
    this.pipelines = pipelines;
    this.chance = chance;
  }

  private DebeziumSource.Builder source() {
    return DebeziumSource.builder(database.url())
        .slot(database.name())
        .tables(tables.stream().map(Table::name).toArray(String[]::new))
        .property("poll.interval.ms", String.valueOf(POLL.toMillis()));
  }

  @Override
  public void start() {
    if (running == null) {
      RunningPipeline started = pipelines.start(CdcPipeline.from(source().build()));
      running = started;
      if (!begun) {
        // Work that came before the snapshot would never be streamed.
        awaitRecords(started, 1, Pipelines.TIMEOUT);
        begun = true;
      }
    }
  }

  @Override
  public void interrupt() {
    int records = chance.between(0, 60);
    if (running != null) {
      awaitRecords(running, records, Duration.ofSeconds(2));
    }
    stop();
  }

  private static void awaitRecords(RunningPipeline run, int count, Duration atMost) {
    Flux.interval(POLL)
        .onBackpressureDrop()
        .takeUntil(tick -> run.summary().records() >= count)
        .takeUntilOther(run.completion().onErrorComplete())
        .take(atMost)
        .blockLast();
  }

  private void stop() {
    RunningPipeline stopping = running;
    running = null;
    if (stopping != null) {
      stopping.stop();
      pipelines.finish(stopping);
    }
  }

  @Override
  public void catchUp() {
    interrupt();
    pipelines.finish(pipelines.start(CdcPipeline.from(source().stopAtEnd().build())));
  }

  /** Backfills all tables beside the running pipeline, while the work goes on. */
  public void backfillDuring(Runnable work) {
    catchUp();
    start();
    var working = CompletableFuture.runAsync(work, task -> new Thread(task).start());
    try {
      pipelines.backfill(CdcPipeline.from(source().build()));
    } finally {
      working.join();
    }
  }

  @Override
  public void close() {
    if (running != null) {
      running.close();
    }
  }
}
