package io.cdcsink.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One of the real Debezium streams in {@code proof/captures/}, with the database's own final rows.
 */
public final class Capture {
  /** The PostgreSQL captures that each hold an ordering trap. */
  public static final List<String> ORDERING =
      List.of(
          "pg-shop",
          "pg-restart",
          "pg-snapshot-tie",
          "pg-open-across-snapshot",
          "pg-crash-early",
          "pg-blocking-snapshot");

  private static final Pattern TABLE =
      Pattern.compile("CREATE TABLE public\\.\"?(\\w+)\"? \\((.*?)\\n\\);", Pattern.DOTALL);
  private static final Pattern COLUMN =
      Pattern.compile("(?m)^ +\"?(\\w+)\"? (.+?)(?: DEFAULT .*?)?(?: NOT NULL)?,?$");
  private static final Pattern KEY =
      Pattern.compile("ONLY public\\.\"?(\\w+)\"?\\s+ADD CONSTRAINT \\S+ PRIMARY KEY \\((.*?)\\)");

  private final Path folder;

  private Capture(Path folder) {
    this.folder = folder;
  }

  /** Looks for {@code proof/captures/} from the working folder upwards. */
  public static Capture named(String name) {
    for (Path at = Path.of("").toAbsolutePath(); at != null; at = at.getParent()) {
      if (Files.isDirectory(at.resolve("proof/captures").resolve(name))) {
        return new Capture(at.resolve("proof/captures").resolve(name));
      }
    }
    throw new IllegalArgumentException("No folder proof/captures/" + name + " here or above");
  }

  public Path file() {
    Path plain = folder.resolve("records.jsonl");
    return Files.exists(plain) ? plain : folder.resolve("records.jsonl.gz");
  }

  public List<SourceRecord> records() {
    List<SourceRecord> records = new ArrayList<>();
    Decoder collecting =
        record -> {
          records.add(record);
          return List.of();
        };
    CdcPipeline.from(FileSource.of(file()))
        .format(Format.of(collecting))
        .to(MemorySink.create())
        .run()
        .block();
    return records;
  }

  public String schemaSql() {
    return read(folder.resolve("schema.sql"));
  }

  /** The tables that have a primary key, each with its key's columns. */
  public Map<String, List<String>> keys() {
    Map<String, List<String>> keys = new TreeMap<>();
    KEY.matcher(schemaSql())
        .results()
        .forEach(
            key -> keys.put(key.group(1), List.of(key.group(2).replace("\"", "").split(", ", -1))));
    return keys;
  }

  /** Declares the types that a stream without schemas leaves encoded, as its user would. */
  public CdcPipeline.Builder declareTypes(CdcPipeline.Builder pipeline) {
    for (Matcher table = TABLE.matcher(schemaSql()); table.find(); ) {
      pipeline.types(
          table.group(1),
          COLUMN
              .matcher(table.group(2))
              .results()
              .filter(column -> column.group(2).matches("(numeric|json|date|bytea|timestamp).*"))
              .collect(Collectors.toMap(column -> column.group(1), column -> column.group(2))));
    }
    return pipeline;
  }

  /** A table's final rows, by their keys' ids. */
  public Map<String, Row> expected(String table) {
    List<String> key = requireNonNull(keys().get(table));
    return read(folder.resolve("expected").resolve(table + ".jsonl"))
        .lines()
        .map(Row::fromJson)
        .collect(Collectors.toMap(row -> Key.of(row.select(key)).id(), row -> row));
  }

  /** Compares a copy, given as each table's rows by id, with the database's final rows. */
  public List<WrongRow> wrongRows(Function<String, Map<String, Row>> copy) {
    return keys().keySet().stream()
        .flatMap(table -> WrongRow.between(table, expected(table), copy.apply(table)).stream())
        .toList();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
