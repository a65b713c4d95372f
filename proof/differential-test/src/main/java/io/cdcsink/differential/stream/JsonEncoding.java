package io.cdcsink.differential.stream;

import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.json.JsonConverter;

/** Kafka Connect's JSON converter. */
final class JsonEncoding implements Encoding {
  private final JsonConverter converter = new JsonConverter();

  JsonEncoding(boolean withSchemas) {
    converter.configure(
        Map.of("schemas.enable", withSchemas, "replace.null.with.default", false), false);
  }

  @Override
  public byte[] bytes(String topic, Schema schema, Object value) {
    return converter.fromConnectData(topic, schema, value);
  }

  @Override
  public Format format() {
    return Formats.auto();
  }

  @Override
  public void close() {
    converter.close();
  }
}
