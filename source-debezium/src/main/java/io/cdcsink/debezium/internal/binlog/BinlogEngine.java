package io.cdcsink.debezium.internal.binlog;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.database.internal.mysql.Binlog;
import io.cdcsink.debezium.internal.engine.Connectors;
import io.cdcsink.debezium.internal.engine.Records;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.StopEngineException;
import java.io.File;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of Debezium's engine. Its threads wait until their events are taken. Its methods block.
 */
final class BinlogEngine {
  private static final Logger log = LoggerFactory.getLogger(BinlogEngine.class);
  private static final long CHECK_MILLIS = 100;

  /** Debezium does not notice a closed connection, but the server sends a heartbeat each second. */
  private static final long SILENT_MILLIS = 10_000;

  private static final long STARTING_MILLIS = 90_000;
  private static final int PAGE_BYTES = 4 << 20;

  /** No event of a binary log is shorter than its header. */
  private static final int SMALLEST_EVENT = 19;

  /** Those that a server makes up when a reader connects, or reaches a new file. */
  private static final int MADE_UP_EVENTS = 3;

  private final BinlogSource source;
  private final Migrations migrations;
  private final Records json = new Records();
  private final BlockingQueue<List<SourceRecord>> batches = new ArrayBlockingQueue<>(1);
  private final Deque<SourceRecord> events = new ArrayDeque<>();
  private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> debezium;
  private final Thread thread;
  private volatile @Nullable Throwable failure;
  private volatile boolean stopping;
  private long patienceMillis = STARTING_MILLIS;

  /**
   * Records, and the last place before them or among them at which reading can begin again.
   *
   * @param place null if there was no event
   */
  record Batch(
      List<io.cdcsink.source.SourceRecord> records, Binlog.@Nullable Place place, boolean atEnd) {}

  BinlogEngine(BinlogSource source, Properties properties, Migrations migrations) {
    this.source = source;
    this.migrations = migrations;
    String id = UUID.randomUUID().toString();
    properties.put(SeededHistory.ID, id);
    debezium =
        DebeziumEngine.create(Connect.class)
            .using(properties)
            .using(BinlogEngine.class.getClassLoader())
            .using((success, message, error) -> failure = error)
            .notifying((batch, committer) -> handOver(batch.stream().map(e -> e.value()).toList()))
            .build();
    SeededHistory.RUNNING.put(id, migrations);
    thread = new Thread(() -> run(id, properties), "cdcsink-debezium-" + source.name());
    thread.start();
  }

  private void run(String id, Properties properties) {
    try {
      Connectors.runToEnd(debezium);
    } finally {
      SeededHistory.RUNNING.remove(id);
      if (source.address().settings().containsKey("sslrootcert")
          && !new File(properties.getProperty("database.ssl.truststore")).delete()) {
        log.debug("The temporary trust store was not removed");
      }
    }
  }

  private void handOver(List<SourceRecord> batch) throws InterruptedException {
    do {
      if (stopping) {
        throw new StopEngineException("The pipeline is stopping");
      }
    } while (!batches.offer(batch, CHECK_MILLIS, TimeUnit.MILLISECONDS));
  }

  Migrations migrations() {
    return migrations;
  }

  /** What comes within a moment, up to {@code end} if there is one. */
  Batch poll(Binlog.@Nullable Place end) throws InterruptedException {
    if (events.isEmpty()) {
      boolean ended = !thread.isAlive();
      List<SourceRecord> batch = batches.poll(ended ? 0 : CHECK_MILLIS, TimeUnit.MILLISECONDS);
      if (batch == null && ended && migrations.replaced().isEmpty()) {
        throw classify(failure);
      }
      patienceMillis = batch == null ? patienceMillis - CHECK_MILLIS : SILENT_MILLIS;
      if (patienceMillis < 0) {
        throw new UnavailableException(source + " has stopped sending its log");
      }
      events.addAll(requireNonNullElse(batch, List.of()));
    }
    List<io.cdcsink.source.SourceRecord> records = new ArrayList<>();
    Binlog.Place place = null;
    for (int bytes = 0; bytes < PAGE_BYTES && !events.isEmpty(); ) {
      SourceRecord event = events.poll();
      Map<String, ?> offset = event.sourceOffset();
      place = new Binlog.Place(String.valueOf(offset.get("file")), number(offset, "pos"));
      long at = BinlogProgress.offset(place);
      long stop = end == null ? Long.MAX_VALUE : BinlogProgress.offset(end);
      if (at <= stop && !Records.isBookkeeping(event)) {
        records.add(json.convert(event, at));
        bytes += records.get(records.size() - 1).size();
      }
      // After DDL, MariaDB's place stays where it was, and only the count of events goes on. The
      // server's heartbeats count too, and come only when it has nothing else to send.
      if (at >= stop || at + (number(offset, "event") - MADE_UP_EVENTS) * SMALLEST_EVENT >= stop) {
        return new Batch(records, place, true);
      }
    }
    return new Batch(records, place, false);
  }

  private static long number(Map<String, ?> offset, String name) {
    return offset.get(name) instanceof Number number ? number.longValue() : 0;
  }

  private CdcException classify(@Nullable Throwable error) {
    List<Throwable> causes =
        Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(20).toList();
    for (Throwable cause : causes) {
      String said = String.valueOf(cause.getMessage());
      if (cause instanceof SQLException sql) {
        return source.address().classify(sql);
      } else if (said.startsWith("Access denied")) {
        return new SetupException(
            "%s says: %s. The user needs REPLICATION SLAVE and REPLICATION CLIENT."
                .formatted(source, said));
      } else if (said.startsWith("Connector configuration is not valid")) {
        return new SetupException("Debezium refuses a property. " + said);
      }
    }
    String what =
        causes.isEmpty() ? "no error" : causes.get(causes.size() - 1).getClass().getName();
    return causes.isEmpty() || causes.stream().anyMatch(IOException.class::isInstance)
        ? new UnavailableException("Debezium lost the log of %s, with %s".formatted(source, what))
        : new SetupException(
            "Debezium failed on the log of %s with %s. Its own log, under io.debezium, says why."
                .formatted(source, what));
  }

  void stop() throws InterruptedException {
    stopping = true;
    try {
      debezium.close();
    } catch (IOException | RuntimeException e) {
      // It is ending already, or still starting, and then its first batch ends it.
      log.debug("Debezium's engine was not closed", e);
    }
    thread.join(4_000);
  }
}
