package io.cdcsink.stores;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.failure.internal.StoredFormats;
import io.cdcsink.internal.shared.PrivateFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Keeps checkpoints in one JSON file, for one process at a time. Each save is synced to disk and
 * replaces the file atomically. Thread-safe; pipelines that share the file must share this object.
 */
public final class FileCheckpoints implements CheckpointStore {
  private static final long FORMAT = 1;

  private final Path path;
  private int users;
  private @Nullable LockedFile file;

  private FileCheckpoints(Path path) {
    this.path = path;
  }

  /** Does no I/O. The file and its folder are created when needed, and "NAME.lock" beside it. */
  public static FileCheckpoints of(Path path) {
    return new FileCheckpoints(path);
  }

  @Override
  public Flux<Finding> check() {
    return Finding.blocking(
        findings -> {
          if (Files.isDirectory(path)
              || !PrivateFiles.canWrite(path.resolveSibling(path.getFileName() + ".tmp"))) {
            findings.accept(
                Finding.problem(
                    "Cannot write checkpoints to %s. Name a file in a folder that is writable."
                        .formatted(path)));
          }
        });
  }

  @Override
  public Mono<Void> open() {
    return io(this::acquire);
  }

  private synchronized void acquire() throws IOException {
    users++;
    if (file == null) {
      file = LockedFile.lock(path);
    }
  }

  @Override
  public Mono<Map<String, Checkpoint>> load(String pipeline) {
    return call(() -> read().getOrDefault(pipeline, Map.of()));
  }

  /** Takes no lock, since the file is replaced whole. */
  @Override
  public Mono<Map<String, Checkpoint>> peek(String pipeline) {
    return call(() -> parse(LockedFile.read(path)).getOrDefault(pipeline, Map.of()));
  }

  /** Another process's run already keeps this from opening. */
  @Override
  public Mono<Boolean> isLeased(String pipeline) {
    return call(this::isShared);
  }

  private synchronized boolean isShared() {
    return users > 1;
  }

  @Override
  public Mono<Void> save(String pipeline, Map<String, Checkpoint> checkpoints) {
    return io(
        () ->
            update(
                pipeline,
                stored ->
                    checkpoints.forEach(
                        (name, next) -> stored.merge(name, next, FileCheckpoints::later))));
  }

  private static Checkpoint later(Checkpoint stored, Checkpoint next) {
    return stored.position().offset() > next.position().offset() ? stored : next;
  }

  @Override
  public Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints) {
    return io(
        () ->
            update(
                pipeline,
                stored -> {
                  stored.clear();
                  stored.putAll(checkpoints);
                }));
  }

  private synchronized void update(String pipeline, Consumer<Map<String, Checkpoint>> edit)
      throws IOException {
    Map<String, Map<String, Checkpoint>> all = read();
    edit.accept(all.computeIfAbsent(pipeline, name -> new TreeMap<>()));
    Map<String, Map<String, Json>> pipelines = new TreeMap<>();
    all.forEach(
        (name, partitions) ->
            partitions.forEach(
                (partition, checkpoint) ->
                    pipelines
                        .computeIfAbsent(name, unused -> new TreeMap<>())
                        .put(partition, Json.parse(checkpoint.toJson()))));
    locked().replace(Row.empty().with("format", FORMAT).with("pipelines", pipelines).toJson());
  }

  private synchronized Map<String, Map<String, Checkpoint>> read() throws IOException {
    return parse(locked().read());
  }

  private Map<String, Map<String, Checkpoint>> parse(Optional<String> text) {
    Map<String, Map<String, Checkpoint>> all = new TreeMap<>();
    if (text.isPresent()) {
      pipelinesIn(text.get())
          .forEach((name, partitions) -> all.put((String) name, partitionsIn(partitions)));
    }
    return all;
  }

  private Map<?, ?> pipelinesIn(String text) {
    Row document;
    try {
      document = Row.fromJson(text);
    } catch (BadChangeException e) {
      throw damaged();
    }
    if (!(document.get("format") instanceof Long format)) {
      throw damaged();
    }
    StoredFormats.requireKnown("The checkpoint file " + path, format, FORMAT);
    return object(document.get("pipelines"));
  }

  private Map<String, Checkpoint> partitionsIn(@Nullable Object json) {
    Map<String, Checkpoint> partitions = new TreeMap<>();
    object(json)
        .forEach(
            (name, checkpoint) ->
                partitions.put(
                    (String) name,
                    Checkpoint.fromJson(Json.of(checkpoint).text(), "of " + name + " in " + path)));
    return partitions;
  }

  private Map<?, ?> object(@Nullable Object json) {
    if (json instanceof Map<?, ?> members) {
      return members;
    }
    throw damaged();
  }

  private SetupException damaged() {
    return new SetupException(
        "The checkpoint file %s is damaged. Restore it, or remove it to read from the start."
            .formatted(path));
  }

  private synchronized LockedFile locked() {
    if (file == null) {
      throw new IllegalStateException("Call open() first");
    }
    return file;
  }

  @Override
  public Mono<Void> close() {
    return io(this::release);
  }

  private synchronized void release() throws IOException {
    users = Math.max(0, users - 1);
    if (users == 0 && file != null) {
      try (LockedFile held = file) {
        file = null;
      }
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private Mono<Void> io(Work work) {
    return call(() -> {
          work.run();
          return true;
        })
        .then();
  }

  /** Runs to its end even if the caller stops waiting, since an interrupt would close the file. */
  private <T> Mono<T> call(Callable<T> work) {
    return Mono.fromFuture(
            () -> Mono.fromCallable(work).subscribeOn(Schedulers.boundedElastic()).toFuture(), true)
        .onErrorMap(IOException.class, this::failure);
  }

  private CdcException failure(IOException e) {
    return e instanceof AccessDeniedException
        ? new SetupException(
            "Cannot use the checkpoint file %s: permission is denied. Its folder must be writable too."
                .formatted(path),
            e)
        : new UnavailableException("Cannot use the checkpoint file %s: %s".formatted(path, e), e);
  }
}
