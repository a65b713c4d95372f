package io.cdcsink.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.failure.BadChangeException;
import java.io.ByteArrayOutputStream;
import org.apache.avro.Schema;

/** The schema that a key or value was written with, ready to read by. */
interface WriterSchema {
  /** The Avro that begins at {@code start}, as Kafka Connect's {@code {"schema", "payload"}}. */
  byte[] toJson(byte[] avro, int start);

  static WriterSchema of(Schema schema) {
    byte[] opening = ("{\"schema\":" + ConnectSchema.of(schema) + ",\"payload\":").getBytes(UTF_8);
    return (avro, start) -> {
      var out =
          new ByteArrayOutputStream(
              opening.length + avro.length + Math.min(3 * avro.length, 1 << 16));
      out.writeBytes(opening);
      AvroToJson.copy(schema, avro, start, out);
      out.write('}');
      return out.toByteArray();
    };
  }

  /** Stands for a schema that is missing or unreadable. */
  static WriterSchema refusing(BadChangeException reason) {
    return (avro, start) -> {
      throw reason;
    };
  }
}
