package io.cdcsink.debezium.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdcsink.debezium.internal.catalog.Captured;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.values.ExactValues;
import io.cdcsink.failure.UnavailableException;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import io.debezium.engine.StopEngineException;
import io.debezium.engine.spi.OffsetCommitPolicy;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of Debezium's engine, on threads of its own. They wait here until the pipeline takes
 * their page, which is all the backpressure there is. Thread-safe; its methods block.
 */
public final class Engine {
  private static final Logger log = LoggerFactory.getLogger(Engine.class);
  private static final long CHECK_MILLIS = 100;
  private static final long STOP_MILLIS = 4_000;

  private final Settings settings;
  private final Pager pager;
  private final ExactValues values;
  private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> debezium;
  private final Thread thread;
  private final BlockingQueue<Pager.Cut> pages = new ArrayBlockingQueue<>(1);
  private volatile @Nullable Receipt receipt;
  private volatile @Nullable Throwable failure;
  private volatile boolean stopping;

  /** Debezium takes a position only together with one of its events. */
  private record Receipt(
      RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer,
      ChangeEvent<SourceRecord, SourceRecord> event) {}

  private Engine(Settings settings, List<Captured> tables, Properties properties, Pager pager) {
    this.settings = settings;
    this.pager = pager;
    values = new ExactValues(properties, settings.overrides().keySet(), tables);
    debezium =
        DebeziumEngine.create(Connect.class)
            .using(properties)
            .using(Engine.class.getClassLoader())
            .using(OffsetCommitPolicy.always())
            .using((success, message, error) -> failure = error)
            .notifying(this::handle)
            .build();
    thread = new Thread(this::run, "cdcsink-debezium-" + settings.slot());
  }

  public static Engine start(
      Settings settings, List<Captured> tables, Properties properties, Pager pager) {
    var engine = new Engine(settings, tables, properties, pager);
    engine.thread.start();
    return engine;
  }

  private void run() {
    try (values) {
      Connectors.runToEnd(debezium);
    }
  }

  private void handle(
      List<ChangeEvent<SourceRecord, SourceRecord>> events,
      RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    values.requireNoLoss();
    for (int i = 0; i < events.size() && !pager.hasEnded(); i++) {
      receipt = new Receipt(committer, events.get(i));
      if (pager.begin()) {
        handOver(pager.cut());
      }
      pager.add(events.get(i).value());
      if (pager.isFull() || pager.hasEnded() || i == events.size() - 1) {
        handOver(pager.cut());
      }
    }
    if (pager.hasEnded()) {
      throw new StopEngineException("Its part is read");
    }
  }

  private void handOver(Pager.Cut page) throws InterruptedException {
    do {
      if (stopping) {
        throw new StopEngineException("The pipeline is stopping");
      }
    } while (!pages.offer(page, CHECK_MILLIS, MILLISECONDS));
  }

  /** The next page, if one comes within a moment. Not to be called after the last one. */
  public Optional<Pager.Cut> poll() throws InterruptedException {
    boolean ended = !thread.isAlive();
    Pager.Cut page = pages.poll(ended ? 0 : CHECK_MILLIS, MILLISECONDS);
    if (page == null && ended && !stopping) {
      Throwable error = failure;
      throw error == null
          ? new UnavailableException("Debezium's engine ended by itself")
          : Failures.classify(error, settings);
    }
    return Optional.ofNullable(page);
  }

  /** Lets the slot advance to here. If this is lost, a later one does it. */
  public synchronized void confirm(long lsn) throws InterruptedException {
    Receipt latest = receipt;
    if (latest == null || stopping || !thread.isAlive()) {
      return;
    }
    try {
      DebeziumEngine.Offsets offset = latest.committer.buildOffsets();
      offset.set("lsn", lsn);
      offset.set("lsn_commit", lsn);
      latest.committer.markProcessed(latest.event, offset);
      latest.committer.markBatchFinished();
    } catch (RuntimeException e) {
      log.warn("Could not advance {}: {}", settings, e.getClass().getName());
    }
  }

  public void stop() throws InterruptedException {
    stopping = true;
    try {
      // One that has read its part ends by itself.
      if (!pager.hasEnded()) {
        debezium.close();
      }
    } catch (IOException | RuntimeException e) {
      // It is ending already, or still starting, and then its first batch ends it.
      log.debug("Debezium's engine was not closed", e);
    }
    thread.join(STOP_MILLIS);
  }
}
