package io.cdcsink.iceberg.internal.stage;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** A file that only grows. It has no name while it is open, so a crash leaves nothing behind. */
public final class TempFile implements Closeable {
  private final FileChannel channel;
  private long size;

  public TempFile() {
    try {
      channel =
          FileChannel.open(
              Files.createTempFile("cdcsink-iceberg", null),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long size() {
    return size;
  }

  /** Returns where the bytes begin. */
  public long append(ByteBuffer bytes) {
    long start = size;
    long end = start;
    try {
      while (bytes.hasRemaining()) {
        end += channel.write(bytes, end);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    size = end;
    return start;
  }

  public ByteBuffer read(long start, int length) {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    try {
      while (bytes.hasRemaining()) {
        if (channel.read(bytes, start + bytes.position()) < 0) {
          throw new EOFException("A temporary file has shrunk");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.flip();
  }

  /** The file as numbers that are 0 at first. They stay in use after {@link #close}. */
  public LongBuffer mapLongs(int count) {
    try {
      return channel
          .map(FileChannel.MapMode.READ_WRITE, 0, (long) count * Long.BYTES)
          .asLongBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
