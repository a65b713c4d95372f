package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.database.DebeziumDatabase;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;

/**
 * A source database whose writer also makes Debezium's records, so that a test decides when they
 * arrive.
 */
final class Shop implements AutoCloseable {
  final PostgresDatabase database = PostgresServer.shared().newDatabase();
  final KafkaServer kafka = KafkaServer.shared();
  final String table = "t" + UUID.randomUUID().toString().replace("-", "");
  final String topic = "filled.public." + table;
  final List<Logged> log = new CopyOnWriteArrayList<>();
  private final AtomicBoolean writing = new AtomicBoolean();
  private CompletableFuture<Void> writer = CompletableFuture.completedFuture(null);
  private int published;

  record Logged(String op, long id, long n, long lsn) {}

  /** Rows 1 and up, of which only the first is in the log. */
  Shop(int rows) {
    database.execute(
        "CREATE TABLE %s (id bigint PRIMARY KEY, n bigint); INSERT INTO %1$s SELECT g, 0 FROM generate_series(2, %d) g"
            .formatted(table, rows));
    kafka.createTopics(1, List.of(topic));
    write("c", "INSERT INTO %s VALUES (1, 0)");
    publish();
  }

  void write(String op, String sql) {
    try (Connection connection = database.connect()) {
      write(connection, op, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(Connection connection, String op, String sql) throws SQLException {
    try (var statement = connection.createStatement();
        var rows =
            statement.executeQuery(
                sql.formatted(table)
                    + " RETURNING id, n, (pg_current_wal_insert_lsn() - '0/0')::bigint - 1")) {
      while (rows.next()) {
        log.add(new Logged(op, rows.getLong(1), rows.getLong(2), rows.getLong(3)));
      }
    }
  }

  /** Counts up in the first rows, and inserts and deletes others, until {@link #close()}. */
  void keepWriting(int hotRows, Runnable afterEach) {
    writing.set(true);
    writer =
        CompletableFuture.runAsync(
            () -> {
              var random = new Random(7);
              try (Connection connection = database.connect()) {
                for (int i = 0; writing.get(); i++) {
                  write(
                      connection,
                      "u",
                      "UPDATE %s SET n = n + 1 WHERE id = " + (1 + random.nextInt(hotRows)));
                  if (i % 10 == 0) {
                    write(connection, "c", "INSERT INTO %s VALUES (" + (1_000_000 + i) + ", 0)");
                    write(connection, "d", "DELETE FROM %s WHERE id = " + (1_000_000 + i - 100));
                  }
                  afterEach.run();
                }
              } catch (SQLException e) {
                throw new IllegalStateException(e);
              }
            },
            task -> new Thread(task).start());
  }

  /** Sends Kafka the records that it does not have yet. */
  synchronized void publish() {
    List<Logged> all = List.copyOf(log);
    kafka.publish(all.subList(published, all.size()).stream().map(this::toRecord).toList());
    published = all.size();
  }

  SourceRecord toRecord(Logged change) {
    return SourceRecord.of(
        topic,
        "{\"id\":%d}".formatted(change.id),
        """
        {"%s":{"id":%d,"n":%d},"op":"%s","source":{"connector":"postgresql","name":"shop","db":"%s",\
        "schema":"public","table":"%s","lsn":%d,"ts_ms":%d}}"""
            .formatted(
                change.op.equals("d") ? "before" : "after",
                change.id,
                change.n,
                change.op,
                database.name(),
                table,
                change.lsn,
                System.currentTimeMillis()));
  }

  /** As retention would. */
  void expireLog() {
    kafka
        .admin()
        .deleteRecords(
            Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(published)))
        .all()
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }

  KafkaSource.Builder source() {
    return KafkaSource.builder()
        .bootstrapServers(kafka.bootstrapServers())
        .groupId(table)
        .topics(topic);
  }

  CdcPipeline.Builder pipeline(KafkaSource.Builder source) {
    return CdcPipeline.from(source.build())
        .dedupe()
        .checkpointInterval(Duration.ofMillis(100))
        .sourceDatabase(DebeziumDatabase.builder(database.url()).build());
  }

  /** A pipeline that ends with the log. */
  CdcPipeline.Builder pipeline() {
    return pipeline(source().stopAtEnd());
  }

  PostgresDatabase newCopy() {
    PostgresDatabase copy = PostgresServer.shared().newDatabase();
    copy.execute("CREATE TABLE %s (id bigint PRIMARY KEY, n bigint)".formatted(table));
    return copy;
  }

  /** The table in the source or in a copy, read by plain SQL. */
  Map<String, Row> rowsIn(PostgresDatabase where) {
    return where.rows(table, List.of("id"));
  }

  @Override
  public void close() {
    writing.set(false);
    writer.join();
  }
}
