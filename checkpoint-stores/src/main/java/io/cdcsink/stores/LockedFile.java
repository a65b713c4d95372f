package io.cdcsink.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.SetupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A file that this process has to itself, and that a crash leaves either old or new. Blocks. */
final class LockedFile implements Closeable {
  /** Closing any channel to a file drops the whole process's lock on it, so we open only one. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel lock;

  private LockedFile(Path file, FileChannel lock) {
    this.file = file;
    this.lock = lock;
  }

  /** The lock is on a file beside it, since the file itself keeps being replaced. */
  static LockedFile lock(Path path) throws IOException {
    Path file = realPath(path);
    if (!HELD.add(file)) {
      throw inUse(path, "another store in this process");
    }
    LockedFile locked;
    try {
      locked = new LockedFile(file, FileChannel.open(sibling(file, ".lock"), CREATE, WRITE));
    } catch (IOException | RuntimeException e) {
      HELD.remove(file);
      throw e;
    }
    try {
      if (locked.lock.tryLock() == null) {
        throw inUse(path, "another process");
      }
      return locked;
    } catch (IOException | RuntimeException e) {
      locked.close();
      throw e;
    }
  }

  private static Path realPath(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      throw new SetupException(path + " is a folder. Name a file for the checkpoints.");
    }
    // A link to a file that is gone, as on a volume that is not mounted, fails here.
    if (Files.exists(path) || Files.isSymbolicLink(path)) {
      return path.toRealPath();
    }
    Path folder = requireNonNull(path.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    return folder.toRealPath().resolve(path.getFileName());
  }

  private static SetupException inUse(Path path, String user) {
    return new SetupException(
        "The checkpoint file %s is in use by %s. Stop that, or give each a file of its own."
            .formatted(path, user));
  }

  private static Path sibling(Path file, String suffix) {
    return file.resolveSibling(file.getFileName() + suffix);
  }

  /** Empty only if there is no file. */
  Optional<String> read() throws IOException {
    return read(file);
  }

  static Optional<String> read(Path file) throws IOException {
    try {
      return Optional.of(new String(Files.readAllBytes(file), UTF_8));
    } catch (NoSuchFileException neverSaved) {
      return Optional.empty();
    }
  }

  void replace(byte[] content) throws IOException {
    Path draft = sibling(file, ".tmp");
    try (FileChannel out = FileChannel.open(draft, CREATE, WRITE, TRUNCATE_EXISTING)) {
      for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
        out.write(rest);
      }
      out.force(true);
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    // The rename lasts only once its folder is synced, which Windows has no way to ask for.
    if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      try (FileChannel folder = FileChannel.open(file.getParent(), READ)) {
        folder.force(true);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try {
      lock.close();
    } finally {
      HELD.remove(file);
    }
  }
}
