package io.cdcsink.examples;

import static io.cdcsink.examples.FolderSink.encode;
import static io.cdcsink.examples.FolderSink.locked;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.examples.FolderSink.Stored;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Reads a {@link FolderSink} back, for {@code verify} and {@code guards}. A target is a table's
 * folder.
 */
record FolderCopy(Path folder) implements Copy {

  @Override
  public Mono<List<Found>> read(Batch batch) {
    return Flux.fromIterable(batch.changes())
        .concatMap(change -> locked(() -> find(change)))
        .collectList();
  }

  private Found find(Change change) throws IOException {
    String target = encode(change.table().toString());
    Path file = folder.resolve(target).resolve(FolderSink.fileName(change));
    Stored stored = FolderSink.read(file);
    Stored floor = FolderSink.read(file.resolveSibling("truncated"));
    Row row = rowIn(file);
    return new Found(
        target,
        row == null ? null : idOf(file),
        row == null ? List.of() : differing(row, change),
        stored == null ? null : stored.guard(),
        floor == null ? null : floor.guard());
  }

  /** Compares as JSON, which is how the row was stored. */
  private static List<String> differing(Row stored, Change change) {
    Row after = change.after();
    if (after == null) {
      return List.of();
    }
    Row expected = Row.fromJson(new String(after.toJson(), UTF_8));
    Set<String> columns = new TreeSet<>(expected.columns());
    if (!change.isPartial()) {
      columns.addAll(stored.columns());
    }
    return columns.stream()
        .filter(column -> !Objects.equals(stored.toMap().get(column), expected.toMap().get(column)))
        .toList();
  }

  @Override
  public Flux<Entry> scan(String target, Set<Table> tables) {
    return filesOf(target).concatMap(file -> locked(() -> entryOf(file)));
  }

  @Override
  public Mono<Void> remove(String target, List<Entry> entries) {
    return Flux.fromIterable(entries)
        .concatMap(entry -> locked(() -> removeIfUnchanged(entry)))
        .then();
  }

  private boolean removeIfUnchanged(Entry entry) throws IOException {
    Path file = folder.resolve(entry.id());
    return entry.equals(entryOf(file)) && Files.deleteIfExists(file);
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    String target = encode(table.toString());
    return filesOf(target)
        .concatMap(file -> locked(() -> clearGuard(file)))
        .then(locked(() -> Files.deleteIfExists(folder.resolve(target).resolve("truncated"))))
        .then();
  }

  private static Path clearGuard(Path file) throws IOException {
    Row row = rowIn(file);
    if (row == null) {
      Files.deleteIfExists(file);
    } else {
      FolderSink.replace(file, Row.empty().with("row", row.toMap()));
    }
    return file;
  }

  @SuppressWarnings("StreamResourceLeak") // Flux.using closes the stream
  private Flux<Path> filesOf(String target) {
    Path table = folder.resolve(target);
    return Flux.using(
            () -> Files.isDirectory(table) ? Files.list(table) : Stream.<Path>empty(),
            Flux::fromStream)
        .filter(file -> file.toString().endsWith(".json"))
        .subscribeOn(Schedulers.boundedElastic());
  }

  /** Null for a tombstone. */
  private @Nullable Entry entryOf(Path file) throws IOException {
    return rowIn(file) == null ? null : new Entry(idOf(file), Files.readString(file), false);
  }

  private String idOf(Path file) {
    return folder.relativize(file).toString();
  }

  private static @Nullable Row rowIn(Path file) throws IOException {
    Object row = Files.exists(file) ? Row.fromJson(Files.readString(file)).get("row") : null;
    return row == null ? null : Row.fromJson(Json.of(row).text());
  }
}
