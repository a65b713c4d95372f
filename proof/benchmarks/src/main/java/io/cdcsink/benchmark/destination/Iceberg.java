package io.cdcsink.benchmark.destination;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.iceberg.IcebergSink;
import io.cdcsink.iceberg.internal.catalog.DataFiles;
import io.cdcsink.iceberg.internal.catalog.FolderCatalog;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import io.cdcsink.sink.Sink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/** Iceberg tables in a local folder. A key's row is its last one, unless that is a delete. */
final class Iceberg implements Destination {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path folder;

  Iceberg() throws IOException {
    folder = Files.createTempDirectory("cdcsink-benchmark");
  }

  static Sink sink(String url) {
    return IcebergSink.builder(Path.of(URI.create(url))).build();
  }

  @Override
  public String url() {
    return folder.toUri().toString();
  }

  @Override
  public Map<String, ?> sinkSettings() {
    return Map.of("iceberg", Map.of("path", folder.toString()));
  }

  @Override
  public boolean hasOneAddress() {
    return false;
  }

  @Override
  public boolean showsEachWrite() {
    return false;
  }

  @Override
  public void reset(Workload workload) {
    close();
  }

  @Override
  public Map<Integer, JsonNode> read(String table, List<Integer> keys) throws IOException {
    Map<Integer, JsonNode> rows = new HashMap<>();
    forEachRow(table, rows::put);
    rows.keySet().retainAll(Set.copyOf(keys));
    return rows;
  }

  @Override
  public void forEachRow(Workload workload, BiConsumer<Integer, JsonNode> visitor)
      throws IOException {
    for (String table : workload.tableNames()) {
      forEachRow(table, visitor);
    }
  }

  private void forEachRow(String name, BiConsumer<Integer, JsonNode> visitor) throws IOException {
    Map<Long, Long> last = new HashMap<>();
    forEachChange(
        name,
        row ->
            last.merge(
                (Long) row.getField("id"),
                (Long) row.getField(HistoryColumns.SEQUENCE),
                Math::max));
    forEachChange(
        name,
        row -> {
          Long id = (Long) row.getField("id");
          if (row.getField(HistoryColumns.SEQUENCE).equals(last.get(id))
              && !row.getField(HistoryColumns.OPERATION).equals("delete")) {
            ObjectNode json = JSON.createObjectNode();
            row.struct()
                .fields()
                .forEach(
                    field -> json.set(field.name(), JSON.valueToTree(row.getField(field.name()))));
            visitor.accept(id.intValue(), json);
          }
        });
  }

  private void forEachChange(String name, Consumer<GenericRecord> visitor) throws IOException {
    try (var catalog = new FolderCatalog(folder)) {
      Table table = catalog.loadTable(TableIdentifier.of("cdc", name));
      try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
        for (FileScanTask task : tasks) {
          DataFiles.read(
              table,
              task.file(),
              table.schema(),
              Expressions.alwaysTrue(),
              row -> visitor.accept((GenericRecord) row));
        }
      }
    }
  }

  @Override
  public long bytes() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  @Override
  public void close() {
    try (Stream<Path> files = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
