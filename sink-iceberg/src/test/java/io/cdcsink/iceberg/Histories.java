package io.cdcsink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.iceberg.internal.catalog.FolderCatalog;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.CloseableIterable;

/** Reads the histories in a folder with DuckDB, through the manual's own SQL. */
final class Histories {
  private static final List<String> QUERIES = queriesInTheManual();
  private static final Connection DUCKDB = connect();

  private final Path folder;

  Histories(Path folder) {
    this.folder = folder;
  }

  IcebergSink.Builder sink() {
    return IcebergSink.builder(folder);
  }

  RunSummary deliver(TestChange... changes) {
    return CdcPipeline.from(MemorySource.of(changes)).to(sink().build()).run().block();
  }

  Table table(String name) {
    return new FolderCatalog(folder).loadTable(TableIdentifier.of("cdc", name));
  }

  Path folderOf(String name) {
    return folder.resolve("cdc").resolve(name);
  }

  void drop(String name) {
    try {
      Files.move(folderOf(name), folder.resolve("dropped-" + UUID.randomUUID()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Row> current(String name) {
    return query(name, QUERIES.get(0));
  }

  List<Row> at(String name, Instant time) {
    assertThat(QUERIES.get(1)).contains("2026-03-01 12:00:00Z");
    return query(name, QUERIES.get(1).replace("2026-03-01 12:00:00Z", time.toString()));
  }

  List<Row> currentByStandardSql(String name) {
    return query(name, QUERIES.get(2)).stream()
        .map(row -> row.select(row.columns().stream().filter(c -> !c.startsWith("_cdc_")).toList()))
        .toList();
  }

  long count(String name) {
    List<Row> rows = query(name, "SELECT count(*) AS n FROM orders");
    return rows.isEmpty() ? 0 : rows.get(0).get("n", Long.class);
  }

  List<String> liveFiles(String name) {
    List<String> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table(name).newScan().planFiles()) {
      tasks.forEach(task -> files.add(task.file().location()));
    } catch (NoSuchTableException none) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  /** The SQL calls the history "orders". A history with no file gives no rows. */
  List<Row> query(String name, String sql) {
    List<String> files = liveFiles(name);
    if (files.isEmpty()) {
      return List.of();
    }
    // Parquet has a plainer name for an oddly named column. Iceberg's readers go by its id.
    String columns =
        table(name).schema().columns().stream()
            .map(
                field ->
                    "\"%s\" AS \"%s\""
                        .formatted(
                            AvroSchemaUtil.makeCompatibleName(field.name()),
                            field.name().replace("\"", "\"\"")))
            .collect(Collectors.joining(", "));
    try (Statement statement = DUCKDB.createStatement()) {
      statement.execute(
          "CREATE OR REPLACE VIEW orders AS SELECT %s FROM read_parquet(['%s'], union_by_name = true)"
              .formatted(columns, String.join("', '", files)));
      return rowsOf(statement.executeQuery(sql));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<Row> rowsOf(ResultSet result) throws SQLException {
    List<Row> rows = new ArrayList<>();
    while (result.next()) {
      Map<String, Object> values = new LinkedHashMap<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        Object value = result.getObject(i);
        if (value instanceof java.sql.Timestamp) {
          value = result.getObject(i, LocalDateTime.class);
        } else if (value instanceof java.sql.Blob) {
          value = result.getBytes(i);
        } else if (value instanceof java.sql.Array array) {
          value = Arrays.asList((Object[]) array.getArray());
        }
        values.put(result.getMetaData().getColumnLabel(i), value);
      }
      rows.add(Row.of(values));
    }
    return rows;
  }

  static Map<String, Row> byKey(List<Row> rows, List<String> key) {
    return rows.stream().collect(Collectors.toMap(row -> Key.of(row.select(key)).id(), row -> row));
  }

  private static Connection connect() {
    try {
      Connection connection = DriverManager.getConnection("jdbc:duckdb:");
      try (Statement statement = connection.createStatement()) {
        statement.execute(
            "SET autoinstall_known_extensions = false; SET threads = 1; SET TimeZone = 'UTC'");
      }
      return connection;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<String> queriesInTheManual() {
    try {
      return Pattern.compile("(?s)```sql\n(.*?)```")
          .matcher(Files.readString(Path.of("../docs/iceberg.md")))
          .results()
          .map(block -> block.group(1))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
