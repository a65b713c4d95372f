package io.cdcsink.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.database.internal.Addresses;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.format.Formats;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.migration.ColumnWatch;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.debezium.relational.TableId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads as a user who may only select, beside a stream that has no schemas. */
class DebeziumDatabaseTest {
  private static final String HASH = "9f86d081884c7d659a2f";

  private final PostgresDatabase database = PostgresServer.shared().newDatabase();
  private final DebeziumDatabase.Builder reader =
      DebeziumDatabase.builder(database.url()).credentials(database.name(), "unused");
  private Path log;

  @BeforeEach
  void createPeople(@TempDir Path folder) {
    log = folder.resolve("log.jsonl");
    database.execute(
        """
        CREATE TABLE people (id int PRIMARY KEY, name text, pin text) PARTITION BY HASH (id);
        CREATE TABLE people_0 PARTITION OF people FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        INSERT INTO people VALUES (1, 'Ada Lovelace', '1234'), (2, 'Alan', '4321');
        CREATE USER %1$s; GRANT SELECT (id, name) ON people TO %1$s"""
            .formatted(database.name()));
  }

  private CdcPipeline.Builder streaming(String name, long lsn, String databaseName)
      throws IOException {
    Files.writeString(
        log,
        """
        {"topic":"shop.people","key":{"id":1},"value":{"op":"c","after":{"id":1,"name":"%s"},\
        "source":{"connector":"postgresql","name":"shop","db":"%s","schema":"public",\
        "table":"people","lsn":%d,"ts_ms":1000}}}
        """
            .formatted(name, databaseName, lsn));
    return CdcPipeline.from(FileSource.of(log)).sourceDatabase(reader.build());
  }

  private CdcPipeline.Builder streaming(String name) throws IOException {
    return streaming(name, 1, database.name());
  }

  private static List<Change> read(CdcPipeline.Builder pipeline, Checkpoint... checkpoints) {
    Plan plan = Plan.of(pipeline.to(MemorySink.create()));
    try (SourceTables tables = SourceTables.open(plan, List.of(checkpoints))) {
      return tables.table(tables.called("people").get(0)).read(null, 100, 1 << 20).rows();
    }
  }

  @Test
  void rowsHaveTheStreamsTableAndColumnsAndThePipelinesEpoch() throws IOException {
    Instant restored = Instant.ofEpochSecond(5);

    Change row = read(streaming("Ada Lovelace").newEpochAt(restored)).get(1);

    assertThat(row.table()).isEqualTo(new Table("shop", database.name(), "public", "people"));
    assertThat(row.row()).isEqualTo(Row.fromJson("{\"id\":2,\"name\":\"Alan\"}"));
    assertThat(row.version().epoch()).isEqualTo(restored.toEpochMilli());
  }

  @ParameterizedTest
  @ValueSource(strings = {HASH, "Ada L"})
  void aHashedOrShortenedColumnNeedsTheConnectorsProperties(String streamed) throws IOException {
    assertThatThrownBy(() -> read(streaming(streamed))).hasMessageContaining("column name of");

    reader.connectorProperty("column.truncate.to.5.chars", "public.people.name");
    assertThat(read(streaming(streamed)).get(0).row().text("name")).isEqualTo("Ada L");
  }

  @Test
  void theCheckpointStandsInForAnExpiredLog() throws IOException {
    assertThat(read(expired(), checkpointAfter("Ada")))
        .extracting(row -> row.row().columns())
        .containsExactly(Set.of("id", "name"), Set.of("id", "name"));
    assertThatThrownBy(() -> read(expired(), checkpointAfter("****")))
        .hasMessageContaining("seems to mask");
    assertThatThrownBy(() -> read(expired())).hasMessageContaining("sourceDatabase.connector");
  }

  private CdcPipeline.Builder expired() throws IOException {
    Path empty = Files.writeString(log.resolveSibling("empty.jsonl"), "");
    return CdcPipeline.from(FileSource.of(empty)).sourceDatabase(reader.build());
  }

  private Checkpoint checkpointAfter(String name) throws IOException {
    streaming(name);
    Row line = Row.fromJson(Files.readString(log));
    var watch = ColumnWatch.stored(Map.of());
    Formats.debezium()
        .decoder("", null)
        .decode(SourceRecord.of("", line.text("key"), line.text("value")))
        .forEach(watch::observe);
    return new Checkpoint(
        Position.at(1), "", Map.of(ColumnWatch.STATE_KEY, watch.state()), Set.of());
  }

  @Test
  void anotherDatabaseOrAnotherKindOfVersionIsRefused() {
    assertThatThrownBy(() -> read(streaming("Ada", 1L << 60, database.name())))
        .hasMessageContaining("not the one that the stream came from");
    assertThatThrownBy(() -> read(streaming("Ada", 1, "staging")))
        .hasMessageContaining("none of the stream's tables");
    assertThatThrownBy(() -> read(streaming("Ada Lovelace").format(Formats.rows())))
        .hasMessageContaining("cannot be ordered");
  }

  @Test
  void rowSecurityFailsTheReadAndHidesNothing() {
    database.execute("ALTER TABLE people ENABLE ROW LEVEL SECURITY");

    assertThatThrownBy(() -> read(streaming("Ada Lovelace")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("row-level security");
  }

  @Test
  void aPageOfLargeRowsEndsAtItsSize() throws IOException {
    database.execute(
        "INSERT INTO people SELECT n, repeat('x', 700000) FROM generate_series(3, 99) n");

    assertThat(read(streaming("Ada Lovelace"))).hasSize(4);
  }

  @Test
  void theWaitForAWriterIsBoundedAndNamesIt() throws Exception {
    var address = Addresses.parse(database.url());
    var people = new TableId(null, "public", "people");
    try (var server = address.connect(new Connector(Map.of()));
        Connection writer = database.connect()) {
      writer.setAutoCommit(false);
      ResultSet pid =
          writer.createStatement().executeQuery("DELETE FROM people_0 RETURNING pg_backend_pid()");
      assertThat(pid.next()).isTrue();

      assertThatThrownBy(() -> server.log().settled(people, Duration.ZERO))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("server process " + pid.getInt(1));
    }
  }
}
