package io.cdcsink.internal.decode.record;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cdcsink.source.SourceRecord;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A record that shares the start of its value, Kafka Connect's schema, with its neighbours. The
 * schema is most of such a record, and the garbage collector would move every copy that waits.
 */
public final class SharedSchemaRecord extends SourceRecord {
  private static final byte[] OPENING = "{\"schema\":{".getBytes(ISO_8859_1);
  private static final String PAYLOAD = ",\"payload\":";

  private final byte[] head;
  private final byte[] tail;
  private final boolean reusesHead;

  private SharedSchemaRecord(SourceRecord whole, byte[] head, byte[] tail, boolean reusesHead) {
    super(whole.topic(), whole.offset(), whole.key(), null, whole.headers(), whole.origin());
    this.head = head;
    this.tail = tail;
    this.reusesHead = reusesHead;
  }

  /** The same record, in less memory if it can be. Where it is cut never changes its meaning. */
  public static SourceRecord after(@Nullable SourceRecord previous, SourceRecord record) {
    byte[] value = record.value();
    if (value == null || !startsWith(value, OPENING)) {
      return record;
    }
    byte[] head =
        previous instanceof SharedSchemaRecord shared && startsWith(value, shared.head)
            ? shared.head
            : headOf(value);
    return head == null
        ? record
        : new SharedSchemaRecord(
            record,
            head,
            Arrays.copyOfRange(value, head.length, value.length),
            previous instanceof SharedSchemaRecord last && last.head == head);
  }

  /**
   * A record that shares this one's schema, which is then never copied out of the buffer; null if
   * the value starts otherwise. {@code rest} gives all but the value.
   */
  public @Nullable SharedSchemaRecord next(SourceRecord rest, ByteBuffer value) {
    int tailLength = value.remaining() - head.length;
    if (tailLength < 0
        || !value.slice(value.position(), head.length).equals(ByteBuffer.wrap(head))) {
      return null;
    }
    byte[] ownTail = new byte[tailLength];
    value.get(value.position() + head.length, ownTail);
    return new SharedSchemaRecord(rest, head, ownTail, true);
  }

  /** The part of {@link #size()} that the record before it holds too. */
  public int sharedBytes() {
    return reusesHead ? head.length : 0;
  }

  private static byte @Nullable [] headOf(byte[] value) {
    int payload = new String(value, ISO_8859_1).indexOf(PAYLOAD);
    return payload < 0 ? null : Arrays.copyOf(value, payload + PAYLOAD.length());
  }

  static boolean startsWith(byte[] bytes, byte[] start) {
    return bytes.length >= start.length
        && Arrays.equals(bytes, 0, start.length, start, 0, start.length);
  }

  byte[] head() {
    return head;
  }

  byte[] tail() {
    return tail;
  }

  @Override
  public byte[] value() {
    byte[] whole = Arrays.copyOf(head, head.length + tail.length);
    System.arraycopy(tail, 0, whole, head.length, tail.length);
    return whole;
  }

  /** Includes the shared head, since this may be the last record that holds the head. */
  @Override
  public int size() {
    return super.size() + head.length + tail.length;
  }
}
