package io.cdcsink.avro;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Header;
import io.cdcsink.source.SourceRecord;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A key or value in Confluent's wire format. Its schema is named by a zero byte and an id, or by a
 * one and a GUID, in a header or else before the Avro itself.
 *
 * @param schemaPath where the registry has the schema
 * @param start where the Avro begins in {@code bytes}
 */
@SuppressWarnings("ArrayRecordComponent") // a view of the record's bytes, never compared
record Framed(String schemaPath, byte[] bytes, int start) {
  private static final int ID_FRAME = 5;
  private static final int GUID_FRAME = 17;

  /** Null unless the key is in the wire format. */
  static @Nullable Framed keyOf(SourceRecord record) {
    return of(record.key(), record.headers(), "__key_schema_id");
  }

  /** Null unless the value is in the wire format. */
  static @Nullable Framed valueOf(SourceRecord record) {
    return of(record.value(), record.headers(), "__value_schema_id");
  }

  private static @Nullable Framed of(byte @Nullable [] bytes, List<Header> headers, String name) {
    if (bytes == null) {
      return null;
    }
    byte[] header = null;
    for (Header candidate : headers) {
      header = candidate.name().equals(name) ? candidate.value() : header;
    }
    String path = schemaPath(requireNonNullElse(header, bytes));
    return path == null
        ? null
        : new Framed(path, bytes, header != null ? 0 : bytes[0] == 0 ? ID_FRAME : GUID_FRAME);
  }

  private static @Nullable String schemaPath(byte[] frame) {
    ByteBuffer in = ByteBuffer.wrap(frame);
    if (frame.length >= ID_FRAME && frame[0] == 0) {
      return "schemas/ids/" + in.getInt(1);
    }
    return frame.length >= GUID_FRAME && frame[0] == 1
        ? "schemas/guids/" + new UUID(in.getLong(1), in.getLong(1 + Long.BYTES))
        : null;
  }
}
