package io.cdcsink.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.internal.shared.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** A file of lines that one process can replace while another appends to it. Blocks. */
record LetterFile(Path path) {

  /** Work on the open file. */
  interface Work {
    void on(FileChannel file) throws IOException;
  }

  /** Tells this file from a replacement that has taken its name; null if there is none. */
  @Nullable Object identity() throws IOException {
    return Files.exists(path)
        ? requireNonNullElse(Files.readAttributes(path, BasicFileAttributes.class).fileKey(), path)
        : null;
  }

  void locked(Work work) throws IOException {
    // File locks belong to the whole process, so its threads must take turns by themselves.
    synchronized (LetterFile.class) {
      while (true) {
        Object before = identity();
        if (before == null) {
          PrivateFiles.create(path);
        }
        try (FileChannel file = FileChannel.open(path, CREATE, READ, WRITE)) {
          file.lock();
          if (before != null && before.equals(identity())) {
            work.on(file);
            return;
          }
        }
      }
    }
  }

  /** Closing any channel to a file drops the lock that an append in this process may hold. */
  static synchronized void closeInTurn(Closeable reader) throws IOException {
    reader.close();
  }

  void append(String lines) throws IOException {
    Path folder = requireNonNull(path.getParent());
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    locked(
        file -> {
          String text = endsMidLine(file) ? "\n" + lines : lines;
          Channels.newOutputStream(file.position(file.size())).write(text.getBytes(UTF_8));
          file.force(false);
        });
  }

  /** A crash or a full disk can leave half a line, which must not spoil the next. */
  private static boolean endsMidLine(FileChannel file) throws IOException {
    ByteBuffer last = ByteBuffer.allocate(1);
    return file.size() > 0 && file.read(last, file.size() - 1) > 0 && last.get(0) != '\n';
  }
}
