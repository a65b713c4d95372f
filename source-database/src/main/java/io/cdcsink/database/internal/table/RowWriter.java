package io.cdcsink.database.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.server.Stamp;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Formats;
import io.cdcsink.source.SourceRecord;
import io.debezium.relational.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.jspecify.annotations.Nullable;

/**
 * Writes one page's rows as the records of a connector's snapshot, and decodes them as the stream's
 * are decoded. Kafka Connect's converter would write each record's schema anew, at ten times the
 * cost.
 */
final class RowWriter {
  private static final JsonFactory JSON = new JsonFactory();

  private final TableSchema schema;
  private final Connector connector;
  private final Decoder decoder = Formats.debezium().decoder("", null);
  private final ByteArrayBuilder buffer = new ByteArrayBuilder();
  private final JsonGenerator out;
  private final @Nullable Part key;
  private final Part value;
  private long bytes;

  /** A record's key or value: a struct between two texts that never change. */
  @SuppressWarnings("ArrayRecordComponent") // never compared, and never changed
  private record Part(Converter converter, byte[] head, SerializedString[] names, byte[] tail) {}

  RowWriter(
      TableSchema schema,
      Table table,
      Stamp stamp,
      Connector connector,
      Map<String, String> properties) {
    this.schema = schema;
    this.connector = connector;
    try {
      out = JSON.createGenerator(buffer).setRootValueSeparator(null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Schema keys = schema.keySchema();
    key = keys == null ? null : part(Converter.of("key", properties), keys, keys, "", "");
    value =
        part(
            Converter.of("value", properties),
            SchemaBuilder.struct().field("after", schema.valueSchema()).build(),
            schema.valueSchema(),
            "{\"after\":",
            ",\"source\":" + source(table, stamp) + ",\"op\":\"r\"}");
  }

  private static String source(Table table, Stamp stamp) {
    return "{%s,\"name\":%s,\"db\":%s,\"schema\":%s,\"table\":%s,\"snapshot\":\"true\",\"ts_ms\":%s}"
        .formatted(
            stamp.source(),
            Json.of(table.origin()).text(),
            Json.of(table.database()).text(),
            Json.of(table.schema()).text(),
            Json.of(table.name()).text(),
            stamp.time().toEpochMilli());
  }

  private static Part part(
      Converter converter, Schema whole, Schema struct, String before, String after) {
    String head = before;
    String tail = after;
    if (converter.hasSchemas()) {
      try (var json = new JsonConverter()) {
        json.configure(Map.of(), false);
        head = "{\"schema\":" + json.asJsonSchema(whole) + ",\"payload\":" + before;
        tail = after + "}";
      }
    }
    SerializedString[] names =
        struct.fields().stream()
            .map(field -> new SerializedString(field.name()))
            .toArray(SerializedString[]::new);
    return new Part(converter, head.getBytes(UTF_8), names, tail.getBytes(UTF_8));
  }

  /** {@code row} has each value at its column's position. */
  Change change(Object[] row) {
    try {
      byte[] keyBytes = key == null ? null : write(key, schema.keyFromColumnData(row));
      byte[] valueBytes = write(value, schema.valueFromColumnData(row));
      var record = new SourceRecord("", 0, keyBytes, valueBytes, List.of());
      connector.noteRecord(record);
      return decoder.decode(record).get(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A row with no values, and with the types that the pipeline finds in these rows. */
  Row emptyRow() {
    String empty = new String(value.head, UTF_8) + "{}" + new String(value.tail, UTF_8);
    return decoder.decode(SourceRecord.of("", null, empty)).get(0).row();
  }

  /** The size of the records so far, without their schemas. */
  long bytes() {
    return bytes;
  }

  void requireNoLoss() {
    connector.requireNoLoss();
  }

  private byte[] write(Part part, Struct struct) throws IOException {
    buffer.reset();
    out.writeStartObject();
    for (Field field : struct.schema().fields()) {
      out.writeFieldName(part.names[field.index()]);
      boolean keepsNull =
          field.schema().defaultValue() != null
              && field.schema().isOptional()
              && !part.converter.defaultsForNull();
      Object cell = keepsNull ? struct.getWithoutDefault(field.name()) : struct.get(field);
      write(field.schema(), cell, part.converter);
    }
    out.writeEndObject();
    out.flush();
    buffer.write(part.tail);
    byte[] rest = buffer.toByteArray();
    bytes += rest.length;
    byte[] whole = Arrays.copyOf(part.head, part.head.length + rest.length);
    System.arraycopy(rest, 0, whole, part.head.length, rest.length);
    return whole;
  }

  private void write(Schema type, @Nullable Object cell, Converter converter) throws IOException {
    if (cell == null) {
      out.writeNull();
    } else if (cell instanceof String text) {
      out.writeString(text);
    } else if (cell instanceof Long || cell instanceof Integer || cell instanceof Short) {
      out.writeNumber(((Number) cell).longValue());
    } else if (cell instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else if (cell instanceof Double number) {
      out.writeNumber(number.doubleValue());
    } else if (cell instanceof Float number) {
      out.writeNumber(number.floatValue());
    } else if (cell instanceof byte[] binary) {
      out.writeBinary(binary);
    } else if (cell.getClass() == BigDecimal.class && converter.numericDecimals()) {
      out.writeNumber((BigDecimal) cell);
    } else if (cell.getClass() == BigDecimal.class) {
      out.writeBinary(((BigDecimal) cell).unscaledValue().toByteArray());
    } else {
      out.writeRawValue(new String(connector.json(type, cell), UTF_8));
    }
  }
}
