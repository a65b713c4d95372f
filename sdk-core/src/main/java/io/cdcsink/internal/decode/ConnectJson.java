package io.cdcsink.internal.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON that may be wrapped as Kafka Connect's {@code {"schema", "payload"}}. The schema is
 * most of such a record and seldom changes, so one whose bytes equal the last one's is jumped over.
 */
public final class ConnectJson {
  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  private byte[] lastPrefix = {};
  private Map<String, Schema> lastSchemas = Map.of();

  /**
   * The value without its wrapper.
   *
   * @param schemas of the payload, under "", and of each struct in it, under its field's name
   */
  public record Payload(JsonSlice json, Map<String, Schema> schemas) {
    Schema schemaOf(String field, Schema untyped) {
      return schemas.getOrDefault(field, untyped);
    }
  }

  public Payload read(byte[] bytes) {
    JsonSlice payload = afterKnownSchema(bytes);
    if (payload != null) {
      return new Payload(payload, lastSchemas);
    }
    JsonSlice json = JsonSlice.parse(bytes, afterByteOrderMark(bytes), bytes.length);
    JsonSlice schema = json.size() == 2 ? json.get("schema") : null;
    boolean wrapped =
        json.size() == 2
            && json.has("payload")
            && (schema == null ? json.has("schema") : schema.has("type"));
    if (!wrapped) {
      return new Payload(json, Map.of());
    }
    Map<String, Schema> schemas = schema == null ? Map.of() : ConnectSchemas.read(schema);
    boolean schemaFirst = json.name(1).equals("payload");
    payload = json.value(schemaFirst ? 1 : 0);
    if (schemaFirst) {
      lastPrefix = Arrays.copyOf(bytes, payload.start());
      lastSchemas = schemas;
    }
    return new Payload(payload, schemas);
  }

  /** A file's first line keeps its mark when it is piped into a topic. */
  static int afterByteOrderMark(byte[] bytes) {
    int length = BYTE_ORDER_MARK.length;
    return Arrays.equals(bytes, 0, Math.min(bytes.length, length), BYTE_ORDER_MARK, 0, length)
        ? length
        : 0;
  }

  private @Nullable JsonSlice afterKnownSchema(byte[] bytes) {
    int length = lastPrefix.length;
    if (length == 0
        || bytes.length <= length
        || bytes[bytes.length - 1] != '}'
        || !Arrays.equals(bytes, 0, length, lastPrefix, 0, length)) {
      return null;
    }
    try {
      return JsonSlice.parse(bytes, length, bytes.length - 1);
    } catch (BadChangeException e) {
      return null; // the full read says what is wrong, if anything is
    }
  }
}
