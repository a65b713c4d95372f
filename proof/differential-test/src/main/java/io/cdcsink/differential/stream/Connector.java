package io.cdcsink.differential.stream;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdcsink.differential.database.SourceDatabase;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import io.debezium.engine.spi.OffsetCommitPolicy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's own connector, with its default handling of values. To learn that it has read all that
 * was committed, a row is added to a table of marks and awaited. Offsets are saved only there.
 */
final class Connector implements AutoCloseable {
  private final SourceDatabase database;
  private final Consumer<SourceRecord> log;
  private final Path folder;
  private final Properties properties = new Properties();
  private @Nullable Run run;
  private volatile Mark mark = new Mark(0, false, new CompletableFuture<>());
  private boolean hasSnapshot;

  /** {@code streamed} tells whether the mark came from the log, and not from the snapshot. */
  private record Mark(int id, boolean savesOffset, CompletableFuture<Boolean> streamed) {}

  private record Run(DebeziumEngine<?> engine, CompletableFuture<Boolean> end) {}

  Connector(SourceDatabase database, Map<String, String> modes, Consumer<SourceRecord> log) {
    this.database = database;
    this.log = log;
    try {
      folder = Files.createTempDirectory("cdcsink-connector");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    database.session().execute("CREATE TABLE marks (id integer PRIMARY KEY)");
    properties.putAll(database.connector(folder));
    properties.putAll(modes);
    properties.put("name", database.name());
    properties.put("topic.prefix", database.name());
    properties.put("offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore");
    properties.put("offset.storage.file.filename", folder.resolve("offsets").toString());
    properties.put("skipped.operations", "none");
    properties.put("schema.name.adjustment.mode", "avro");
    properties.put("errors.max.retries", "0");
    properties.put("poll.interval.ms", "20");
    properties.put("record.processing.threads", "1");
    properties.put("executor.shutdown.timeout.ms", "1000");
  }

  void start() {
    if (run == null) {
      run = launch();
    }
    // A snapshot that is taken twice loses the deletes in between, so its end is saved at once.
    while (!hasSnapshot) {
      hasSnapshot = awaitMark(run, true);
    }
  }

  /** Reads to the end and saves the offset. */
  void catchUp() {
    readToEnd(true);
  }

  /** Reads to the end and stops with no offset saved, so the next start sends it all again. */
  void crash() {
    readToEnd(false);
    stop();
  }

  private void readToEnd(boolean savesOffset) {
    start();
    awaitMark(requireNonNull(run), savesOffset);
  }

  private Run launch() {
    var end = new CompletableFuture<Boolean>();
    DebeziumEngine<?> engine =
        DebeziumEngine.create(Connect.class)
            .using(properties)
            .using(OffsetCommitPolicy.always())
            .using(
                (success, message, error) ->
                    end.completeExceptionally(
                        new IllegalStateException("The connector ended: " + message, error)))
            .notifying(this::handle)
            .build();
    new Thread(engine, "connector-" + database.name()).start();
    return new Run(engine, end);
  }

  private boolean awaitMark(Run running, boolean savesOffset) {
    var next = new Mark(mark.id + 1, savesOffset, new CompletableFuture<>());
    mark = next;
    database.session().execute("INSERT INTO marks VALUES (" + next.id + ")");
    return next.streamed
        .applyToEither(running.end, streamed -> streamed)
        .orTimeout(Pipelines.TIMEOUT.toSeconds(), SECONDS)
        .join();
  }

  private void handle(
      List<ChangeEvent<SourceRecord, SourceRecord>> events,
      RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
      SourceRecord record = event.value();
      Mark awaited = mark;
      if (!record.topic().endsWith(".marks")) {
        log.accept(record);
      } else if (((Struct) record.key()).getInt32("id") == awaited.id) {
        if (awaited.savesOffset) {
          committer.markProcessed(event);
          committer.markBatchFinished();
        }
        awaited.streamed.complete(((Struct) record.value()).getString("op").equals("c"));
      }
    }
  }

  private void stop() {
    Run stopping = run;
    run = null;
    if (stopping != null && !stopping.end.isDone()) {
      try {
        stopping.engine.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void close() {
    try {
      stop();
    } finally {
      FileUtils.deleteQuietly(folder.toFile());
    }
  }
}
