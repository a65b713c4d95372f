package io.cdcsink.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as a source delivers it, not yet decoded. Immutable; its bytes are shared, not copied,
 * so do not change them. It is not for you to extend.
 */
public class SourceRecord {
  /** The most bytes that a record may have. A larger one is refused. */
  public static final int MAX_BYTES = 16 << 20;

  private final String topic;
  private final long offset;
  private final byte @Nullable [] key;
  private final byte @Nullable [] value;
  private final List<Header> headers;
  private final @Nullable Origin origin;

  /** A record of bytes, which are not copied. */
  public SourceRecord(
      String topic,
      long offset,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers) {
    this(topic, offset, key, value, headers, null);
  }

  /** The same, from a source that knows the record's {@link #origin()}. */
  public SourceRecord(
      String topic,
      long offset,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers,
      @Nullable Origin origin) {
    this.origin = origin;
    this.topic = topic;
    this.offset = offset;
    this.key = key;
    this.value = value;
    this.headers = List.copyOf(headers);
  }

  /** A record of text, at offset 0 and with no headers. */
  public static SourceRecord of(String topic, @Nullable String key, @Nullable String value) {
    return new SourceRecord(
        topic,
        0,
        key == null ? null : key.getBytes(UTF_8),
        value == null ? null : value.getBytes(UTF_8),
        List.of());
  }

  /** The same record at another offset. */
  public final SourceRecord atOffset(long newOffset) {
    return new SourceRecord(topic, newOffset, key, value(), headers);
  }

  /** The same record from another origin. */
  public final SourceRecord from(Origin newOrigin) {
    return new SourceRecord(topic, offset, key, value(), headers, newOrigin);
  }

  /**
   * The record's log, and when the record was written there; null if its source has one log for
   * good.
   */
  public final @Nullable Origin origin() {
    return origin;
  }

  /** Formats can differ by topic, and some take the table's name from it. */
  public final String topic() {
    return topic;
  }

  /** The record's place in its partition: a Kafka offset or a line number. */
  public final long offset() {
    return offset;
  }

  /** Null if the record has no key. */
  public final byte @Nullable [] key() {
    return key;
  }

  /** Null for a compaction marker, or for a delete in a format of bare rows. */
  public byte @Nullable [] value() {
    return value;
  }

  /** The record's headers, in their original order. */
  public final List<Header> headers() {
    return headers;
  }

  /** The bytes of the record's key, value and headers. */
  public int size() {
    int size = length(key) + length(value);
    for (Header header : headers) {
      size += header.name().length() + length(header.value());
    }
    return size;
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  @Override
  public final String toString() {
    return topic + " offset " + offset;
  }
}
