package io.cdcsink.iceberg.internal.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.failure.BadChangeException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** A growing buffer of values in the form of a temporary file, which no later run reads. */
public final class Encoder {
  private ByteBuffer buffer = ByteBuffer.allocate(1 << 12);

  public int size() {
    return buffer.position();
  }

  public void cutTo(int size) {
    buffer.position(size);
  }

  public ByteBuffer contents() {
    return buffer.duplicate().flip();
  }

  /** The buffer, with room for this many bytes. */
  public ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(Math.addExact(size(), bytes), buffer.capacity() / 2 * 3);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }

  public void text(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        checkPairs(text);
        break;
      }
    }
    bytes(text.getBytes(UTF_8));
  }

  private static void checkPairs(String text) {
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new BadChangeException(
          "a text holds half of a surrogate pair, which UTF-8 cannot store");
    }
  }

  private void bytes(byte[] bytes) {
    room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
  }

  void value(Type type, Object value) {
    switch (type.typeId()) {
      case STRING -> text((String) value);
      case BOOLEAN -> room(1).put((byte) ((Boolean) value ? 1 : 0));
      case INTEGER, DATE -> room(Integer.BYTES).putInt((Integer) value);
      case LONG, TIME, TIMESTAMP -> room(Long.BYTES).putLong((Long) value);
      case FLOAT -> room(Float.BYTES).putFloat((Float) value);
      case DOUBLE -> room(Double.BYTES).putDouble((Double) value);
      case DECIMAL -> bytes(((BigDecimal) value).unscaledValue().toByteArray());
      case UUID -> text(value.toString());
      case BINARY -> bytes(ByteBuffers.toByteArray((ByteBuffer) value));
      case LIST -> {
        room(Integer.BYTES).putInt(((List<?>) value).size());
        for (Object item : (List<?>) value) {
          room(1).put((byte) (item == null ? 0 : 1));
          if (item != null) {
            value(type.asListType().elementType(), item);
          }
        }
      }
      default -> throw new IllegalArgumentException(type.toString());
    }
  }

  /** Text stays in UTF-8, which is how Parquet stores it. */
  public static Utf8 readText(ByteBuffer in) {
    return new Utf8(readBytes(in));
  }

  private static byte[] readBytes(ByteBuffer in) {
    var bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  static Object readValue(Type type, ByteBuffer in) {
    return switch (type.typeId()) {
      case STRING -> readText(in);
      case BOOLEAN -> in.get() != 0;
      case INTEGER, DATE -> in.getInt();
      case LONG, TIME, TIMESTAMP -> in.getLong();
      case FLOAT -> in.getFloat();
      case DOUBLE -> in.getDouble();
      case DECIMAL ->
          new BigDecimal(new BigInteger(readBytes(in)), ((Types.DecimalType) type).scale());
      case UUID -> UUID.fromString(readText(in).toString());
      case BINARY -> ByteBuffer.wrap(readBytes(in));
      case LIST -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
          items.add(in.get() == 0 ? null : readValue(type.asListType().elementType(), in));
        }
        yield items;
      }
      default -> throw new IllegalArgumentException(type.toString());
    };
  }
}
