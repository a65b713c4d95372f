package io.cdcsink.source;

import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A file of records as one partition, whose offsets are line numbers. Blocks. */
record RecordFile(Path path) {
  private static final int PAGE_RECORDS = 1000;
  private static final int PAGE_BYTES = 1 << 20;

  String partition() {
    return String.valueOf(path.getFileName());
  }

  /** A pipe can be read only once. */
  boolean isPipe() {
    return !Files.isRegularFile(path) && Files.exists(path) && !Files.isDirectory(path);
  }

  /** The first line stands for the file, so that one may grow but not be swapped unnoticed. */
  String fingerprint() throws IOException {
    if (isPipe()) {
      return "";
    }
    try (Lines top = Lines.open(path)) {
      byte[] first = top.next();
      return first == null ? "" : UUID.nameUUIDFromBytes(first).toString();
    }
  }

  /** Line numbers of two contents have no order, so the contents that came later outrank. */
  Origin origin() throws IOException {
    // Unlike the time of modification, this one moves when another file is put in its place.
    String changed =
        path.getFileSystem().supportedFileAttributeViews().contains("unix")
            ? "unix:ctime"
            : "lastModifiedTime";
    long time =
        isPipe()
            ? System.currentTimeMillis()
            : ((FileTime) Files.getAttribute(path, changed)).toMillis();
    return Origin.of(partition() + "@" + time, time);
  }

  Lines openAt(long line) throws IOException {
    Lines lines = Lines.open(path);
    try {
      while (lines.number() + 1 < line) {
        if (lines.next() == null) {
          throw new SetupException(
              "%s ends at line %d, before its checkpoint at line %d. Restore the file, or reset the checkpoint:\n  cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes"
                  .formatted(path, lines.number(), line));
        }
      }
      return lines;
    } catch (IOException | SetupException e) {
      lines.close();
      throw e;
    }
  }

  /** The next records before line {@code end}; null if there are none. */
  @Nullable Page nextPage(Lines from, long end, Origin origin) throws IOException {
    String partition = partition();
    List<SourceRecord> records = new ArrayList<>();
    long bytes = 0;
    // Waiting on a pipe for a full page would hold back the lines that have come.
    while (records.isEmpty()
        || (records.size() < PAGE_RECORDS && bytes < PAGE_BYTES && from.hasBufferedLine())) {
      byte[] line = from.next();
      if (line == null || from.number() >= end) {
        break;
      }
      records.add(RecordLines.parse(line, from.number(), partition).from(origin));
      bytes += line.length;
    }
    return records.isEmpty()
        ? null
        : new Page(partition, records, Position.at(records.get(records.size() - 1).offset() + 1));
  }

  SetupException unreadable(IOException e) {
    String why =
        e instanceof NoSuchFileException
            ? "there is no such file"
            : e instanceof AccessDeniedException ? "permission is denied" : e.getMessage();
    return new SetupException("Cannot read " + path + ": " + why + ".", e);
  }
}
