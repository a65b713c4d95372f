package io.cdcsink.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.source.SourceRecord;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Copies one Avro value to JSON as Kafka Connect's converter would write it, building no objects on
 * the way. No length or count in the input is trusted.
 */
final class AvroToJson {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int MAX_DEPTH = 199; // JSON's limit, less the payload's wrapper
  private static final int MAX_DECIMAL_BYTES = 416; // 1,000 digits
  private static final int MAX_SCALE = 1000;
  // Nulls and empty records take no bytes, so a damaged count could ask for any number of them.
  private static final int MAX_JSON_BYTES = 4 * SourceRecord.MAX_BYTES;

  private final BinaryDecoder in;
  private final ByteArrayOutputStream written;
  private final JsonGenerator out;

  private interface Step {
    void run() throws IOException;
  }

  private AvroToJson(BinaryDecoder in, ByteArrayOutputStream written, JsonGenerator out) {
    this.in = in;
    this.written = written;
    this.out = out;
  }

  static void copy(Schema schema, byte[] avro, int start, ByteArrayOutputStream to) {
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(avro, start, avro.length - start, null);
    try (JsonGenerator out = JSON.createGenerator(to)) {
      if (schema.getType() == Schema.Type.BYTES) {
        out.writeBinary(avro, start, avro.length - start); // the wire format gives these no length
        return;
      }
      new AvroToJson(in, to, out).value(schema, 0);
      if (!in.isEnd()) {
        throw schemaMismatch("more bytes follow its last field");
      }
    } catch (EOFException e) {
      throw schemaMismatch("it ends too early");
    } catch (IOException | AvroRuntimeException | NumberFormatException e) {
      throw schemaMismatch("a number in it is not valid");
    }
  }

  private static BadChangeException schemaMismatch(String problem) {
    return new BadChangeException("it does not fit that schema: " + problem);
  }

  private void value(Schema schema, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new BadChangeException("it is nested more than " + MAX_DEPTH + " levels deep");
    }
    if (written.size() > MAX_JSON_BYTES) {
      throw new BadChangeException("it is larger than " + (MAX_JSON_BYTES >> 20) + " MiB as JSON");
    }
    switch (schema.getType()) {
      case NULL -> out.writeNull();
      case BOOLEAN -> out.writeBoolean(in.readBoolean());
      case INT -> out.writeNumber(in.readInt());
      case LONG -> number(schema, in.readLong());
      case FLOAT -> out.writeNumber(in.readFloat());
      case DOUBLE -> out.writeNumber(in.readDouble());
      case STRING -> out.writeString(text());
      case ENUM -> out.writeString(oneOf(schema.getEnumSymbols()));
      case BYTES -> binary(schema, bytes(in.readLong()));
      case FIXED -> binary(schema, bytes(schema.getFixedSize()));
      case UNION -> value(oneOf(schema.getTypes()), depth);
      case RECORD -> {
        out.writeStartObject();
        for (Schema.Field field : schema.getFields()) {
          out.writeFieldName(field.name());
          value(field.schema(), depth + 1);
        }
        out.writeEndObject();
      }
      case MAP -> {
        out.writeStartObject();
        eachItem(
            () -> {
              out.writeFieldName(text());
              value(schema.getValueType(), depth + 1);
            });
        out.writeEndObject();
      }
      case ARRAY -> {
        Schema item = schema.getElementType();
        out.writeStartArray();
        eachItem(
            ConnectSchema.isMapOfEntries(schema)
                ? () -> pair(item, depth + 1)
                : () -> value(item, depth + 1));
        out.writeEndArray();
      }
    }
  }

  private void pair(Schema entry, int depth) throws IOException {
    out.writeStartArray();
    for (Schema.Field field : entry.getFields()) {
      value(field.schema(), depth + 1);
    }
    out.writeEndArray();
  }

  /** Items come in blocks. A negative count is followed by its block's size. */
  private void eachItem(Step item) throws IOException {
    for (long count = in.readLong(); count != 0; count = in.readLong()) {
      if (count < 0) {
        in.readLong();
      }
      if (count > MAX_JSON_BYTES || count < -MAX_JSON_BYTES) {
        throw schemaMismatch("it counts more items than it can hold");
      }
      for (long left = Math.abs(count); left > 0; left--) {
        item.run();
      }
    }
  }

  private void number(Schema schema, long number) throws IOException {
    switch (ConnectSchema.logicalType(schema)) {
      case "timestamp-millis" -> instant(number, ChronoUnit.MILLIS);
      case "timestamp-micros" -> instant(number, ChronoUnit.MICROS);
      case "timestamp-nanos" -> instant(number, ChronoUnit.NANOS);
      default -> out.writeNumber(number);
    }
  }

  private void instant(long sinceEpoch, ChronoUnit unit) throws IOException {
    out.writeString(Instant.EPOCH.plus(sinceEpoch, unit).toString());
  }

  /** A decimal is written as a number, so that it is right at any depth. */
  private void binary(Schema schema, byte[] bytes) throws IOException {
    Integer scale = ConnectSchema.decimalScale(schema);
    if (scale != null && scale > MAX_SCALE) {
      out.writeBinary(bytes); // Debezium's form of a negative scale, which the column's type reads
    } else if (scale != null && bytes.length > MAX_DECIMAL_BYTES) {
      throw new BadChangeException("a number has more than 1000 digits");
    } else if (scale != null) {
      out.writeNumber(new BigDecimal(new BigInteger(bytes), scale));
    } else if (bytes.length == 16 && ConnectSchema.logicalType(schema).equals("uuid")) {
      ByteBuffer halves = ByteBuffer.wrap(bytes);
      out.writeString(new UUID(halves.getLong(), halves.getLong()).toString());
    } else {
      out.writeBinary(bytes);
    }
  }

  private <T> T oneOf(List<T> choices) throws IOException {
    int index = in.readInt();
    if (index < 0 || index >= choices.size()) {
      throw schemaMismatch("it picks a symbol or a type that the schema lacks");
    }
    return choices.get(index);
  }

  private String text() throws IOException {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes(in.readLong()))).toString();
    } catch (CharacterCodingException e) {
      throw schemaMismatch("a string is not UTF-8");
    }
  }

  private byte[] bytes(long length) throws IOException {
    if (length < 0 || length > in.inputStream().available()) {
      throw new EOFException();
    }
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return bytes;
  }
}
