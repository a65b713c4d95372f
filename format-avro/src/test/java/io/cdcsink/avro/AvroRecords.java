package io.cdcsink.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.source.SourceRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Writes records with Avro's own encoder. Schemas and values are JSON with ' in place of ". */
final class AvroRecords {
  private AvroRecords() {}

  static String recordOf(String fields) {
    return "{'type':'record','name':'Item','fields':[" + fields + "]}";
  }

  static byte[] framed(int id, String schema, String value) {
    byte[] avro = avro(schema, value);
    return ByteBuffer.allocate(5 + avro.length).put((byte) 0).putInt(id).put(avro).array();
  }

  static byte[] avro(String schemaText, String value) {
    Schema schema = new Schema.Parser().parse(schemaText.replace('\'', '"'));
    var out = new ByteArrayOutputStream();
    try {
      Object datum =
          new GenericDatumReader<>(schema)
              .read(null, DecoderFactory.get().jsonDecoder(schema, value.replace('\'', '"')));
      // This one writes arrays and maps in blocks with negative counts.
      BinaryEncoder encoder = EncoderFactory.get().blockingBinaryEncoder(out, null);
      new GenericDatumWriter<>(schema).write(datum, encoder);
      encoder.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  static SourceRecord record(byte[] value) {
    return new SourceRecord("items", 0, "1".getBytes(UTF_8), value, List.of());
  }

  static Change decode(Format format, SourceRecord record) {
    Decoder decoder = format.decoder(record.topic(), null);
    decoder.prepare(List.of(record)).block();
    return decoder.decode(record).get(0);
  }

  static String json(Row row) {
    return new String(row.toJson(), UTF_8).replace('"', '\'');
  }
}
