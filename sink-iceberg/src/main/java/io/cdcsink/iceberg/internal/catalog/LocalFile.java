package io.cdcsink.iceberg.internal.catalog;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A local file that is on disk once it is closed, which Iceberg's own local files are not. */
record LocalFile(String location, Path path) implements OutputFile {

  InputFile input() {
    return org.apache.iceberg.Files.localInput(path.toFile());
  }

  @Override
  public InputFile toInputFile() {
    return input();
  }

  @Override
  public PositionOutputStream create() {
    return open(StandardOpenOption.CREATE_NEW);
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return open(StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING);
  }

  private PositionOutputStream open(StandardOpenOption... creation) {
    Set<StandardOpenOption> options = new HashSet<>(List.of(creation));
    options.add(StandardOpenOption.WRITE);
    try {
      createFolder(requireNonNull(path.getParent()));
      return new SyncedStream(FileChannel.open(path, options));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Path parent = requireNonNull(folder.getParent());
      createFolder(parent);
      Files.createDirectories(folder);
      syncFolder(parent);
    }
  }

  static void syncFolder(Path folder) throws IOException {
    try (FileChannel entries = FileChannel.open(folder)) {
      entries.force(true);
    }
  }

  private final class SyncedStream extends PositionOutputStream {
    private final FileChannel channel;
    private final OutputStream out;
    private long position;

    SyncedStream(FileChannel channel) {
      this.channel = channel;
      out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      out.write(bytes, from, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      if (channel.isOpen()) {
        try (channel) {
          out.flush();
          channel.force(true);
        }
        syncFolder(requireNonNull(path.getParent()));
      }
    }
  }
}
