package io.cdcsink.source;

import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Reads a {@link FileSource} as one partition whose offsets are line numbers. */
final class RecordFileReader implements SourceReader {
  private static final int PAGE_RECORDS = 1000;
  private static final int PAGE_BYTES = 1 << 20;

  private final Path path;
  private final String partition;
  private final Assignments assignments;
  private volatile @Nullable Lines lines;

  RecordFileReader(Path path, Assignments assignments) {
    this.path = path;
    this.partition = String.valueOf(path.getFileName());
    this.assignments = assignments;
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    Lines open = lines;
    return (open == null ? start() : Mono.just(open)).flatMap(from -> io(() -> nextPage(from)));
  }

  private Mono<Lines> start() {
    return io(this::fingerprint)
        .flatMap(logId -> assignments.assign(List.of(new Partition(partition, logId, null))))
        .flatMap(starts -> io(() -> openAt(starts.getOrDefault(partition, Position.at(1)))));
  }

  /** The first line stands for the file, so that one may grow but not be swapped unnoticed. */
  private String fingerprint() throws IOException {
    if (!Files.isRegularFile(path) && Files.exists(path) && !Files.isDirectory(path)) {
      return ""; // a pipe can be read only once
    }
    try (Lines top = Lines.open(path)) {
      byte[] first = top.next();
      return first == null ? "" : UUID.nameUUIDFromBytes(first).toString();
    }
  }

  private Lines openAt(Position start) throws IOException {
    Lines open = Lines.open(path);
    lines = open;
    while (open.number() + 1 < start.offset()) {
      if (open.next() == null) {
        throw new SetupException(
            "%s ends at line %d, before its checkpoint at line %d. Restore the file, or reset the checkpoint."
                .formatted(path, open.number(), start.offset()));
      }
    }
    return open;
  }

  private @Nullable List<Page> nextPage(Lines from) throws IOException {
    List<SourceRecord> records = new ArrayList<>();
    long bytes = 0;
    // Waiting on a pipe for a full page would hold back the lines that have come.
    while (records.isEmpty()
        || (records.size() < PAGE_RECORDS && bytes < PAGE_BYTES && from.hasBufferedLine())) {
      byte[] line = from.next();
      if (line == null) {
        break;
      }
      records.add(RecordLines.parse(line, from.number(), partition));
      bytes += line.length;
    }
    if (records.isEmpty()) {
      return null;
    }
    long next = records.get(records.size() - 1).offset() + 1;
    return List.of(new Page(partition, records, Position.at(next)));
  }

  @Override
  public Mono<Void> close() {
    return io(() -> {
          Lines open = lines;
          if (open != null) {
            open.close();
          }
          return null;
        })
        .then();
  }

  private <T> Mono<T> io(Callable<@Nullable T> work) {
    return Mono.fromCallable(work)
        .subscribeOn(Schedulers.boundedElastic())
        .onErrorMap(IOException.class, this::unreadable);
  }

  private SetupException unreadable(IOException e) {
    String why =
        e instanceof NoSuchFileException
            ? "there is no such file"
            : e instanceof AccessDeniedException ? "permission is denied" : e.getMessage();
    return new SetupException("Cannot read " + path + ": " + why + ".", e);
  }
}
