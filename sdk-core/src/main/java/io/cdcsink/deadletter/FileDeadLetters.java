package io.cdcsink.deadletter;

import io.cdcsink.check.Finding;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Appends dead letters to a file, one JSON object a line, and syncs it. The file is made, with mode
 * 0600, when the first one comes, and opened anew for each write, so it can be moved away at any
 * time. Thread-safe; for one run at a time.
 */
public final class FileDeadLetters implements DeadLetterQueue {
  private final Path path;

  private FileDeadLetters(Path path) {
    this.path = path.toAbsolutePath();
  }

  /** Does no I/O. */
  public static FileDeadLetters of(Path path) {
    return new FileDeadLetters(path);
  }

  @Override
  public Mono<Void> open() {
    return Mono.<Void>fromRunnable(this::prepare).subscribeOn(Schedulers.boundedElastic());
  }

  @Override
  public Flux<Finding> check() {
    return Finding.blocking(findings -> Finding.attempt(findings, this::checkWritable));
  }

  private void checkWritable() {
    if (!PrivateFiles.canWrite(path)) {
      throw new SetupException(
          "Cannot write dead letters to " + path + ". Name a file in a folder that is writable.");
    }
  }

  private void prepare() {
    checkWritable();
    try {
      PrivateFiles.protect(path);
    } catch (IOException e) {
      throw new SetupException(
          "Every user can read the dead letters in %s, and its mode cannot be changed. Run chmod o-r on it, or name another file."
              .formatted(path),
          e);
    }
  }

  @Override
  public Mono<Void> send(List<DeadLetter> letters) {
    return Mono.<Void>fromRunnable(() -> append(letters)).subscribeOn(Schedulers.boundedElastic());
  }

  private void append(List<DeadLetter> letters) {
    try {
      new LetterFile(path)
          .append(letters.stream().map(l -> l.toJson() + "\n").collect(Collectors.joining()));
    } catch (IOException e) {
      throw new UnavailableException("cannot write to " + path + ": " + e, e);
    }
  }

  @Override
  public Backlog backlog() {
    return new FileBacklog(new LetterFile(path));
  }

  @Override
  public String toString() {
    return "the file " + path;
  }
}
