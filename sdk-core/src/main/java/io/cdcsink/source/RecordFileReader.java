package io.cdcsink.source;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Position;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Reads a {@link FileSource} for a run, on threads that may block. */
final class RecordFileReader implements SourceReader {
  private final RecordFile file;
  private final Assignments assignments;
  private volatile @Nullable Lines lines;
  private volatile @Nullable Origin origin;

  RecordFileReader(RecordFile file, Assignments assignments) {
    this.file = file;
    this.assignments = assignments;
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    Lines open = lines;
    return (open == null ? start() : Mono.just(open))
        .flatMap(from -> io(() -> file.nextPage(from, Long.MAX_VALUE, requireNonNull(origin))))
        .map(List::of);
  }

  private Mono<Lines> start() {
    String partition = file.partition();
    return io(file::fingerprint)
        .flatMap(logId -> assignments.assign(List.of(new Partition(partition, logId, null, 0))))
        .map(starts -> starts.getOrDefault(partition, Position.at(1)))
        .flatMap(start -> io(() -> open(start.offset())));
  }

  private Lines open(long line) throws IOException {
    origin = file.origin();
    Lines opened = file.openAt(line);
    lines = opened;
    return opened;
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
        .onErrorMap(IOException.class, file::unreadable);
  }
}
