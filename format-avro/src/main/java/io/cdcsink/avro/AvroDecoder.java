package io.cdcsink.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.format.Decoder;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Hands each record on to its envelope's decoder as Kafka Connect's JSON with schemas. */
final class AvroDecoder implements Decoder {
  private final WriterSchemas schemas;
  private final Decoder envelope;

  AvroDecoder(WriterSchemas schemas, Decoder envelope) {
    this.schemas = schemas;
    this.envelope = envelope;
  }

  @Override
  public Mono<Void> prepare(List<SourceRecord> records) {
    return Mono.when(schemas.fetchFor(records), envelope.prepare(records));
  }

  @Override
  public List<Change> decode(SourceRecord record) {
    byte[] value = record.value();
    Framed avroValue = Framed.valueOf(record);
    if (avroValue == null && value != null && !startsAnObject(value)) {
      throw new BadChangeException(
          "the value is neither JSON nor Avro in Confluent's wire format, which starts with a zero byte and a schema's id."
              + " Apicurio's converter writes that with apicurio.registry.as-confluent=true, apicurio.registry.use-id=contentId and apicurio.registry.headers.enabled=false");
    }
    Framed avroKey = Framed.keyOf(record);
    return envelope.decode(
        new SourceRecord(
            record.topic(),
            record.offset(),
            avroKey == null ? record.key() : json(record, avroKey, "key"),
            avroValue == null ? value : json(record, avroValue, "value"),
            record.headers(),
            record.origin()));
  }

  private static boolean startsAnObject(byte[] value) {
    return new String(value, 0, Math.min(value.length, 64), UTF_8).strip().startsWith("{");
  }

  private byte[] json(SourceRecord record, Framed avro, String part) {
    try {
      return schemas.of(record, avro.schemaPath()).toJson(avro.bytes(), avro.start());
    } catch (BadChangeException e) {
      throw new BadChangeException(
          "the %s, written with %s: %s".formatted(part, avro.schemaPath(), e.getMessage()),
          e.detail());
    }
  }

  @Override
  public @Nullable String state() {
    return envelope.state();
  }
}
