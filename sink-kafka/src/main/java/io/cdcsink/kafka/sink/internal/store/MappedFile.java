package io.cdcsink.kafka.sink.internal.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A private temporary file in the page cache, which starts as zeros. Not thread-safe. */
final class MappedFile implements AutoCloseable {
  private static final int CHUNK_BITS = 22;
  private static final int CHUNK_BYTES = 1 << CHUNK_BITS;
  private static final byte[] ZEROS = new byte[64 << 10];

  private final RandomAccessFile file;
  private final List<ByteBuffer> chunks = new ArrayList<>();

  MappedFile(Path directory) {
    try {
      Path path = Files.createTempFile(Files.createDirectories(directory), "cdcsink-kafka-", "");
      file = new RandomAccessFile(path.toFile(), "rw");
      path.toFile().delete(); // so that not even a kill leaves rows behind
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void growTo(long bytes) {
    try {
      for (long size = (long) chunks.size() * CHUNK_BYTES; size < bytes; size += CHUNK_BYTES) {
        // Written out, since a full disk under a sparse mapping would crash the process.
        file.seek(size);
        for (int written = 0; written < CHUNK_BYTES; written += ZEROS.length) {
          file.write(ZEROS);
        }
        chunks.add(file.getChannel().map(FileChannel.MapMode.READ_WRITE, size, CHUNK_BYTES));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The address must be a multiple of 8, as in {@link #putLong}. */
  long getLong(long address) {
    return chunk(address).getLong(within(address));
  }

  void putLong(long address, long value) {
    chunk(address).putLong(within(address), value);
  }

  byte[] get(long address, int length) {
    byte[] bytes = new byte[length];
    for (int done = 0, part; done < length; done += part) {
      part = Math.min(length - done, CHUNK_BYTES - within(address + done));
      chunk(address + done).get(within(address + done), bytes, done, part);
    }
    return bytes;
  }

  void put(long address, byte[] bytes) {
    for (int done = 0, part; done < bytes.length; done += part) {
      part = Math.min(bytes.length - done, CHUNK_BYTES - within(address + done));
      chunk(address + done).put(within(address + done), bytes, done, part);
    }
  }

  private ByteBuffer chunk(long address) {
    return chunks.get((int) (address >>> CHUNK_BITS));
  }

  private static int within(long address) {
    return (int) (address & (CHUNK_BYTES - 1));
  }

  @Override
  public void close() {
    chunks.clear();
    try (file) {
      file.setLength(0); // the mappings would hold the space until they are collected
    } catch (IOException closedByAnInterrupt) {
      // The space is then freed with the mappings.
    }
  }
}
