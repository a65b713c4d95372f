package io.cdcsink.source;

import io.cdcsink.internal.shared.ByteOrderMark;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a file as bytes. They are not turned into text, so that a damaged line spoils only
 * itself and its dead letter holds what was there.
 */
final class Lines implements Closeable {
  // A value inside a record line is escaped, which can double it.
  private static final int MAX_LINE_BYTES = 2 * SourceRecord.MAX_BYTES;
  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};

  private final InputStream in;
  private byte[] buffer = new byte[1 << 20];
  private int start;
  private int end;
  private long number;
  private boolean afterReturn;

  private Lines(InputStream in) {
    this.in = in;
  }

  static Lines open(Path path) throws IOException {
    var in = new PushbackInputStream(Files.newInputStream(path), GZIP_MAGIC.length);
    try {
      byte[] magic = in.readNBytes(GZIP_MAGIC.length);
      in.unread(magic);
      if (magic.length == 2 && (magic[0] & 0xfe) == 0xfe && (magic[1] & 0xfe) == 0xfe) {
        throw new IOException("it is UTF-16; save it as UTF-8");
      }
      return new Lines(Arrays.equals(magic, GZIP_MAGIC) ? new GZIPInputStream(in, 1 << 16) : in);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** The number of the last line read, from 1. */
  long number() {
    return number;
  }

  /** Whether {@link #next()} can answer without reading from the file. */
  boolean hasBufferedLine() {
    int from = start;
    while (from < end && isSpace(buffer[from])) {
      from++;
    }
    return lineBreak(from) < end;
  }

  /** The next line that is not blank, without the space around it; null at the end. */
  byte @Nullable [] next() throws IOException {
    while (true) {
      int length = lineBreak(start) - start;
      while (start + length == end && fill()) {
        length = lineBreak(start + length) - start;
      }
      if (start == end) {
        return null;
      }
      // The line feed of a CRLF ends no line of its own.
      number += length == 0 && afterReturn && buffer[start] == '\n' ? 0 : 1;
      afterReturn = start + length < end && buffer[start + length] == '\r';
      byte[] line = trimmed(start, start + length);
      start = Math.min(start + length + 1, end);
      if (line.length > 0) {
        return line;
      }
    }
  }

  private int lineBreak(int from) {
    int at = from;
    while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
      at++;
    }
    return at;
  }

  private boolean fill() throws IOException {
    if (end - start >= MAX_LINE_BYTES) {
      throw new IOException(
          "line %d is longer than %d MiB; put each record on a line of its own"
              .formatted(number + 1, MAX_LINE_BYTES >> 20));
    }
    if (end - start == buffer.length) {
      buffer = Arrays.copyOf(buffer, buffer.length * 2);
    } else if (start > 0) {
      System.arraycopy(buffer, start, buffer, 0, end - start);
      end -= start;
      start = 0;
    }
    try {
      int read = in.read(buffer, end, buffer.length - end);
      end += Math.max(read, 0);
      return read > 0;
    } catch (EOFException | ZipException e) {
      throw new IOException("its gzip data is cut short or damaged after line " + number, e);
    }
  }

  private byte[] trimmed(int from, int to) {
    // On any line, since files get joined with cat.
    from = ByteOrderMark.skip(buffer, from, to);
    while (from < to && isSpace(buffer[from])) {
      from++;
    }
    while (to > from && isSpace(buffer[to - 1])) {
      to--;
    }
    return Arrays.copyOfRange(buffer, from, to);
  }

  private static boolean isSpace(byte b) {
    return b == ' ' || b == '\t' || b == '\r' || b == '\n';
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
