package io.cdcsink.examples;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.contract.SinkContract;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

class FolderSinkTest extends SinkContract {
  @TempDir Path folder;

  @Override
  protected Sink newSink() {
    return new FolderSink(folder);
  }

  @Override
  protected Map<String, Row> readBack(String table) {
    return rowsIn(folderOf(table));
  }

  @Override
  protected void emptyTable(String table) {
    readBack(table).keySet().forEach(id -> folderOf(table).resolve(id + ".json").toFile().delete());
  }

  @Override
  protected void loseTable(String table) {
    synchronized (FolderSink.LOCK) {
      for (Path lost : List.of(folderOf(table), folder.resolve(".marks"))) {
        Stream.of(lost.toFile().listFiles()).forEach(File::delete);
      }
    }
  }

  private Path folderOf(String table) {
    return folder.resolve("test.test.public." + table);
  }

  static Map<String, Row> rowsIn(Path table) {
    Map<String, Row> rows = new TreeMap<>();
    try (var files = Files.newDirectoryStream(Files.createDirectories(table), "*.json")) {
      for (Path file : files) {
        Object row = Row.fromJson(Files.readString(file)).get("row");
        if (row != null) {
          rows.put(
              file.getFileName().toString().replace(".json", ""),
              Row.fromJson(Json.of(row).text()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
