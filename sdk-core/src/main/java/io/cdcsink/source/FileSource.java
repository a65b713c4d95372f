package io.cdcsink.source;

import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Reads a file of JSON lines in UTF-8, plain or gzip, and ends with it. A line is a bare envelope,
 * or a Kafka record as {@code {"topic", "key", "value", "headers"}}. Blank lines are skipped.
 * Without a checkpoint store it starts from the top each time. Immutable.
 */
public final class FileSource implements Source {
  private final Path path;

  private FileSource(Path path) {
    this.path = path;
  }

  /** Does no I/O. */
  public static FileSource of(Path path) {
    return new FileSource(path);
  }

  @Override
  public boolean keepsCheckpoints() {
    return false;
  }

  /** Reading its log is the check. */
  @Override
  public Flux<Finding> check(
      String pipeline, boolean hasStore, @Nullable Map<String, Checkpoint> stored) {
    return Flux.empty();
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return new RecordFileReader(new RecordFile(path), assignments);
  }

  @Override
  public SourceLog openLog() {
    return new RecordFileLog(new RecordFile(path));
  }

  @Override
  public String describe(String partition, long offset) {
    return partition + " line " + offset;
  }

  /** The file's absolute path. */
  @Override
  public String toString() {
    return path.toAbsolutePath().normalize().toString();
  }
}
