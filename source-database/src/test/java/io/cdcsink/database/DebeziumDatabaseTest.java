package io.cdcsink.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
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
        .hasMessageContaining("may be masking");
    assertThatThrownBy(() -> read(expired())).hasMessageContaining("sourceDatabase.connector");
  }

  @Test
  void anExpiredLogsDecimalModeIsRememberedOrAskedFor() throws IOException {
    Checkpoint withoutTypes = checkpointAfter("1.50");
    database.execute("ALTER TABLE people ALTER name TYPE numeric(5, 2) USING 1.5");
    String withTypes =
        withoutTypes
            .formatState()
            .get(ColumnWatch.STATE_KEY)
            .replace("\"id\":\"\"", "\"id\":\"int32\"")
            .replace("\"name\":\"\"", "\"name\":\"string\"");
    var typed =
        new Checkpoint(Position.at(1), "", Map.of(ColumnWatch.STATE_KEY, withTypes), Set.of());

    assertThat(read(expired(), typed).get(0).row().get("name")).isEqualTo("1.50");
    assertThatThrownBy(() -> read(expired(), withoutTypes))
        .hasMessageContaining("decimal.handling.mode");
    reader.connectorProperty("decimal.handling.mode", "string");
    assertThat(read(expired(), withoutTypes).get(0).row().get("name")).isEqualTo("1.50");
  }

  private CdcPipeline.Builder expired() throws IOException {
    Path empty = Files.writeString(log.resolveSibling("empty.jsonl"), "");
    return CdcPipeline.from(FileSource.of(empty)).sourceDatabase(reader.build());
  }

  /** A log of rows 101 and up with these names, oldest first. The table has the same rows. */
  private CdcPipeline.Builder streamingNames(List<String> streamed, List<String> stored)
      throws IOException {
    var lines = new StringBuilder();
    for (int i = 0; i < streamed.size(); i++) {
      lines.append(
          """
          {"topic":"shop.people","key":{"id":%d},"value":{"op":"c","after":{"id":%1$d,"name":%s},\
          "source":{"connector":"postgresql","name":"shop","db":"%s","schema":"public",\
          "table":"people","lsn":%1$d,"ts_ms":1000}}}
          """
              .formatted(101 + i, Json.of(streamed.get(i)).text(), database.name()));
    }
    database.execute(
        "DELETE FROM people WHERE id > 100; INSERT INTO people (id, name) SELECT 100 + n, name FROM json_array_elements_text('%s') WITH ORDINALITY t (name, n)"
            .formatted(Json.of(stored).text()));
    return CdcPipeline.from(FileSource.of(Files.writeString(log, lines)))
        .sourceDatabase(reader.build());
  }

  private static List<String> beforeNulls(String name) {
    List<String> names = new ArrayList<>(Collections.nCopies(1_200, null));
    names.set(0, name);
    return names;
  }

  @Test
  void aMaskThatTheNewestRecordsDoNotShowIsNotMissed() throws IOException {
    assertThatThrownBy(() -> read(streamingNames(beforeNulls(HASH), beforeNulls("Grace"))))
        .hasMessageContaining("column name of");
    assertThatThrownBy(() -> read(streamingNames(beforeNulls("Gra"), beforeNulls("Grace"))))
        .hasMessageContaining("column name of");
    assertThatThrownBy(() -> read(streamingNames(beforeNulls(null), beforeNulls(null))))
        .hasMessageContaining("may be masking");
    assertThatThrownBy(() -> read(streamingNames(List.of(""), List.of("Grace"))))
        .hasMessageContaining("may be masking");
    assertThatThrownBy(() -> read(expired(), checkpointAfter(null, HASH)))
        .hasMessageContaining("may be masking");
  }

  @Test
  void aMaskThatIsNewOrAsNarrowAsItsColumnIsNotMissed() {
    assertThatThrownBy(() -> read(streamingNames(List.of("Grace", HASH), List.of("Grace", "Joan"))))
        .hasMessageContaining("column name of");

    database.execute("ALTER TABLE people ALTER name TYPE varchar(4) USING left(name, 4)");
    assertThatThrownBy(() -> read(streamingNames(List.of("9f86"), List.of("Joan"))))
        .hasMessageContaining("column name of");
  }

  @Test
  void aColumnThatIsMostlyNullIsRead() throws IOException {
    List<String> nulls = beforeNulls(null);
    Checkpoint sawAValue = checkpointAfter(null, "Ada", null);

    assertThat(read(streamingNames(beforeNulls("Grace"), beforeNulls("Grace")))).hasSize(100);
    assertThat(read(streamingNames(nulls, nulls), sawAValue)).hasSize(100);
    assertThat(read(expired(), sawAValue)).hasSize(100);
    database.execute("UPDATE people SET name = NULL");
    assertThat(read(streamingNames(nulls, nulls))).hasSize(100);
  }

  @Test
  void anOldColumnThatTheStreamLacksIsNotTakenForANewOne() throws IOException {
    database.execute("GRANT SELECT ON people TO " + database.name());
    database.execute("ALTER TABLE people ALTER pin SET DEFAULT '0000'");

    assertThat(read(streaming("Ada Lovelace")).get(0).row().columns()).containsOnly("id", "name");
  }

  private Checkpoint checkpointAfter(String... names) throws IOException {
    streamingNames(Arrays.asList(names), List.of());
    var watch = ColumnWatch.stored(Map.of());
    for (String json : Files.readAllLines(log)) {
      Row line = Row.fromJson(json);
      Formats.debezium()
          .decoder("", null)
          .decode(SourceRecord.of("", line.text("key"), line.text("value")))
          .forEach(watch::observe);
    }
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
