package io.cdcsink.differential.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.database.DebeziumDatabase;
import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.Chance;
import io.cdcsink.differential.schema.SqlType;
import io.cdcsink.differential.schema.TypeCatalog;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceLog;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.source.database.RowPage;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares the rows that are read from a database with those that real Debezium streams. */
final class SameRows {
  private static final int ROWS = 12;

  private final SourceDatabase database;
  private final Chance chance = new Chance(16);
  private final List<org.apache.kafka.connect.source.SourceRecord> events =
      new CopyOnWriteArrayList<>();
  private final Map<String, String> typeOfColumn = new HashMap<>();
  private final List<String> inserts = new ArrayList<>();

  /** Makes a table of all the catalog's types, and one for each of its keys. */
  SameRows(SourceDatabase database, Map<String, String> properties) {
    this.database = database;
    TypeCatalog types = database.types().without(ConnectorLosses::include);
    createTable(Stream.concat(types.scalars().stream(), types.arrays().stream()).toList());
    for (int i = 0; i < types.keys().size(); i++) {
      createKeyed("keyed" + i, types.keys().get(i));
    }
    database.session().execute("CREATE TABLE people (id int PRIMARY KEY, card text, pin text)");
    inserts.add("INSERT INTO people VALUES (1, '4111', '1234'), (2, '4222', '4321')");
    try (var connector = new Connector(database, properties, events::add)) {
      connector.start();
      inserts.forEach(database.session()::execute);
      connector.catchUp();
    }
  }

  private void createTable(List<SqlType> types) {
    var columns = new StringJoiner(", ", "CREATE TABLE typed (id int PRIMARY KEY, ", ")");
    for (int i = 0; i < types.size(); i++) {
      columns.add("c" + i + " " + types.get(i).sql() + " NULL");
      typeOfColumn.put("c" + i, types.get(i).sql());
    }
    database.session().execute(columns.toString());
    for (int row = 0; row < ROWS; row++) {
      var values = new StringJoiner(", ", "INSERT INTO typed VALUES (" + row + ", ", ")");
      for (SqlType type : types) {
        values.add(row == 0 ? "NULL" : type.nthSmallValue(row, chance));
      }
      inserts.add(values.toString());
    }
  }

  private void createKeyed(String table, SqlType key) {
    database
        .session()
        .execute("CREATE TABLE %s (k %s, n int, PRIMARY KEY (k, n))".formatted(table, key.sql()));
    for (int n = 0; n < ROWS; n++) {
      inserts.add(
          "INSERT INTO %s VALUES (%s, %s)".formatted(table, key.keyValue(n, chance), n % 2));
    }
  }

  void assertSame() {
    for (Encoding encoding :
        List.of(new JsonEncoding(true), new JsonEncoding(false), new AvroEncoding())) {
      try (encoding) {
        assertSame(encoding);
      }
    }
  }

  private void assertSame(Encoding encoding) {
    List<SourceRecord> records =
        events.stream().filter(e -> e.topic().contains(".")).map(encoding::encode).toList();
    var streamed = MemorySink.create();
    CdcPipeline pipeline =
        CdcPipeline.from(new Logged(records))
            .format(encoding.format())
            .sourceDatabase(DebeziumDatabase.builder(database.url()).build())
            .to(streamed);
    pipeline.run().block();
    Set<String> differences = new TreeSet<>();
    try (SourceTables tables = SourceTables.open(Plan.of(pipeline), List.of())) {
      assertThat(tables.tables()).hasSize(database.types().keys().size() + 2);
      for (Table table : tables.tables()) {
        Map<String, Row> expected = streamed.rows(table.name());
        SourceTable source = tables.table(table);
        List<Change> rows = new ArrayList<>();
        RowPage page = null;
        do {
          page = source.read(page == null ? null : page.next(), 5, 1 << 20);
          rows.addAll(page.rows());
        } while (page.next() != null);
        assertThat(rows.stream().map(row -> row.key().id()))
            .as("%s", table)
            .containsExactlyInAnyOrderElementsOf(expected.keySet());
        rows.forEach(row -> compare(row.row(), expected.get(row.key().id()), differences));
        for (List<Key> keys :
            List.of(
                rows.stream().map(Change::key).toList(),
                expected.keySet().stream().map(Key::ofText).toList())) {
          assertThat(source.lookUp(keys).deletes().stream().map(gone -> gone.key().id()))
              .as("keys of %s that were not found", table)
              .isEmpty();
        }
      }
    }
    assertThat(differences).as(encoding.getClass().getSimpleName()).isEmpty();
  }

  private void compare(Row read, Row streamed, Set<String> differences) {
    Set<String> columns = new TreeSet<>(read.columns());
    columns.addAll(streamed.columns());
    for (String column : columns) {
      if (!read.select(List.of(column)).equals(streamed.select(List.of(column)))
          || !Objects.equals(
              read.schema().types().get(column), streamed.schema().types().get(column))) {
        differences.add(
            "%s: read %s, streamed %s%n"
                .formatted(
                    typeOfColumn.getOrDefault(column, column),
                    read.text(column),
                    streamed.text(column)));
      }
    }
  }

  /** Records that can also be read as a log. */
  private record Logged(List<SourceRecord> records) implements Source, SourceLog {
    @Override
    public SourceReader open(Assignments assignments) {
      return MemorySource.of(records).open(assignments);
    }

    @Override
    public SourceLog openLog() {
      return this;
    }

    @Override
    public List<Extent> extents() {
      return List.of(new Extent("all", "", 0, records.size(), true));
    }

    @Override
    public void read(Map<String, Long> from, Map<String, Long> to, Predicate<Page> wantsMore) {
      assertThat(wantsMore.test(new Page("all", records, Position.at(records.size())))).isTrue();
    }
  }
}
