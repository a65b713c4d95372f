package io.cdcsink.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * A sink of one's own: a JSON file for each row, which holds the row and its guard. It is for one
 * process, and leaves syncing to the operating system. Its test is the test kit's SinkContract.
 * {@link FolderSinkFactory} makes it usable from a pipeline file.
 *
 * <p>{@code bin/example FolderSink KAFKA FOLDER}
 */
public final class FolderSink implements Sink {
  static final Object LOCK = new Object();

  private final Path folder;
  private final String name;

  /** A file's contents. A deleted row leaves its guard behind, and a cleared guard its row. */
  record Stored(
      @Nullable String version, @Nullable Instant time, @Nullable Map<String, Object> row) {
    @Nullable Guard guard() {
      return version == null ? null : new Guard(Version.decode(version), time, row == null);
    }
  }

  public FolderSink(Path folder) {
    this(folder, "folder");
  }

  public FolderSink(Path folder, String name) {
    this.folder = folder;
    this.name = name;
  }

  public static void main(String[] args) {
    var source =
        KafkaSource.builder()
            .bootstrapServers(args[0])
            .groupId("folder")
            .topics("shop.public.customers")
            .build();

    CdcPipeline.from(source).dedupe().to(new FolderSink(Path.of(args[1]))).run().block();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Copy copy() {
    return new FolderCopy(folder);
  }

  @Override
  public Marks marks() {
    return new FolderMarks(folder.resolve(".marks"));
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return locked(
        () -> {
          List<Outcome> outcomes = new ArrayList<>();
          for (Change change : batch.changes()) {
            outcomes.add(apply(change));
          }
          return outcomes;
        });
  }

  private Outcome apply(Change change) throws IOException {
    Path file = folderOf(change).resolve(fileName(change));
    if (fileName(change).length() > 200) {
      return Outcome.failed(new BadChangeException("its key is too long for a file's name"));
    }
    Stored old = read(Files.exists(file) ? file : file.resolveSibling("truncated"));
    Guard guard = old == null ? null : old.guard();
    if (guard != null && guard.refuses(change)) {
      return Outcome.stale(guard);
    }
    Row row = change.after();
    if (change.isPartial()) {
      if (old == null || old.row == null) {
        return Outcome.failed(new MissingRowException());
      }
      row = change.row().mergedOver(Row.of(old.row));
    }
    store(file, guard == null ? Guard.of(change) : guard.after(change), row);
    return Outcome.applied();
  }

  /** The truncate's own guard stands in for those of the rows that it removes. */
  @Override
  public Mono<Void> truncate(Change truncate) {
    return locked(
            () -> {
              Path floor = folderOf(truncate).resolve("truncated");
              if (!refuses(floor, truncate)) {
                store(floor, Guard.of(truncate), null);
              }
              try (var files = Files.newDirectoryStream(folderOf(truncate), "*.json")) {
                for (Path file : files) {
                  if (!refuses(file, truncate)) {
                    Files.delete(file);
                  }
                }
              }
              return floor;
            })
        .then();
  }

  /** Files block, so they get a thread that may. An IOException is an outage, and is retried. */
  static <T> Mono<T> locked(Callable<T> work) {
    return Mono.fromCallable(
            () -> {
              synchronized (LOCK) {
                return work.call();
              }
            })
        .subscribeOn(Schedulers.boundedElastic());
  }

  private Path folderOf(Change change) throws IOException {
    return Files.createDirectories(folder.resolve(encode(change.table().toString())));
  }

  static String encode(String name) {
    return URLEncoder.encode(name, UTF_8);
  }

  static String fileName(Change change) {
    return encode(change.key().id()) + ".json";
  }

  private static boolean refuses(Path file, Change change) throws IOException {
    Stored stored = read(file);
    Guard guard = stored == null ? null : stored.guard();
    return guard != null && guard.refuses(change);
  }

  static @Nullable Stored read(Path file) throws IOException {
    return Files.exists(file) ? Row.fromJson(Files.readString(file)).as(Stored.class) : null;
  }

  /** The row and its guard change together, or not at all. */
  private static void store(Path file, Guard guard, @Nullable Row row) throws IOException {
    Row contents =
        Row.empty()
            .with("version", guard.version().encode())
            .with("time", Objects.toString(guard.sourceTime(), null))
            .with("row", row == null ? null : row.toMap());
    replace(file, contents);
  }

  static void replace(Path file, Row contents) throws IOException {
    Files.move(
        Files.write(file.resolveSibling("next"), contents.toJson()),
        file,
        StandardCopyOption.ATOMIC_MOVE);
  }
}
