package io.cdcsink.internal.decode.record;

import static io.cdcsink.internal.decode.record.SharedSchemaRecord.startsWith;

import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonReader;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.shared.ByteOrderMark;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON that may be wrapped as Kafka Connect's {@code {"schema", "payload"}}. The schema is
 * most of such a record and seldom changes, so one whose bytes equal the last one's is jumped over.
 */
public final class ConnectJson {

  private final JsonReader reader = new JsonReader();
  private byte[] lastPrefix = {};
  private Map<String, Schema> lastSchemas = Map.of();
  private @Nullable JsonSlice lastConnectSchema;

  /**
   * The value without its wrapper.
   *
   * @param schemas of the payload, under "", and of each struct in it, under its field's name
   * @param connectSchema the wrapper's schema as it is written
   */
  public record Payload(
      JsonSlice json, Map<String, Schema> schemas, @Nullable JsonSlice connectSchema) {
    Schema schemaOf(String field, Schema untyped) {
      return schemas.getOrDefault(field, untyped);
    }
  }

  public Payload read(SharedSchemaRecord record) {
    Payload known = null;
    if (Arrays.equals(record.head(), lastPrefix)) {
      lastPrefix = record.head(); // the next is the same array, which needs no comparing
      known = knownPayload(record.tail(), 0);
    }
    return known != null ? known : read(record.value());
  }

  public Payload read(byte[] bytes) {
    Payload known = null;
    if (lastPrefix.length > 0 && startsWith(bytes, lastPrefix)) {
      // Cut off from a schema that is most of the bytes, a row that waits does not keep it alive.
      known =
          2L * lastPrefix.length > bytes.length
              ? knownPayload(Arrays.copyOfRange(bytes, lastPrefix.length, bytes.length), 0)
              : knownPayload(bytes, lastPrefix.length);
    }
    return known != null ? known : readWhole(bytes);
  }

  private Payload readWhole(byte[] bytes) {
    // A file's first line keeps its mark when it is piped into a topic.
    JsonSlice json = reader.parse(bytes, ByteOrderMark.skip(bytes, 0, bytes.length), bytes.length);
    JsonSlice schema = json.size() == 2 ? json.get("schema") : null;
    boolean wrapped =
        json.size() == 2
            && json.has("payload")
            && (schema == null ? json.has("schema") : schema.has("type"));
    if (!wrapped) {
      return new Payload(json, Map.of(), null);
    }
    Map<String, Schema> schemas = schema == null ? Map.of() : ConnectSchemas.read(schema);
    boolean schemaFirst = json.name(1).equals("payload");
    JsonSlice payload = json.value(schemaFirst ? 1 : 0);
    if (schemaFirst) {
      lastPrefix = Arrays.copyOf(bytes, payload.start());
      // The schema is cached, and a slice of the record would keep the whole record in memory.
      schema = schema == null ? null : JsonSlice.parse(lastPrefix, schema.start(), schema.end());
      lastSchemas = schemas;
      lastConnectSchema = schema;
    }
    return new Payload(payload, schemas, schema);
  }

  private @Nullable Payload knownPayload(byte[] bytes, int from) {
    if (from == bytes.length || bytes[bytes.length - 1] != '}') {
      return null;
    }
    try {
      return new Payload(
          reader.parse(bytes, from, bytes.length - 1), lastSchemas, lastConnectSchema);
    } catch (BadChangeException e) {
      return null; // the full read says what is wrong, if anything is
    }
  }
}
