package io.cdcsink.debezium;

import io.cdcsink.change.Header;
import io.cdcsink.source.SourceRecord;
import io.debezium.data.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.jspecify.annotations.Nullable;

/** Writes Debezium's events as Kafka Connect would put them on a topic. */
final class Records {
  private final JsonConverter withSchemas = converter(true);
  private final JsonConverter bare = converter(false);

  private static JsonConverter converter(boolean schemas) {
    var converter = new JsonConverter();
    converter.configure(
        Map.of("schemas.enable", schemas, "replace.null.with.default", false), false);
    return converter;
  }

  /** Heartbeats, messages and the bounds of transactions only move the position. */
  static boolean isBookkeeping(ConnectRecord<?> event) {
    String schema = event.valueSchema() == null ? null : event.valueSchema().name();
    return schema != null
        && schema.startsWith("io.debezium.connector.")
        && !Envelope.isEnvelopeSchema(schema);
  }

  /** Gives a snapshot's row the version of this place in the log. */
  static void stamp(ConnectRecord<?> event, long lsn) {
    if (event.value() instanceof Struct value && value.schema().field("source") != null) {
      value.getStruct("source").put("lsn", lsn);
    }
  }

  SourceRecord convert(ConnectRecord<?> event, long offset) {
    String topic = event.topic();
    List<Header> headers = new ArrayList<>();
    for (var header : event.headers()) {
      byte @Nullable [] value = bare.fromConnectData(topic, header.schema(), header.value());
      headers.add(new Header(header.key(), value));
    }
    return new SourceRecord(
        topic,
        offset,
        event.key() == null
            ? null
            : withSchemas.fromConnectData(topic, event.keySchema(), event.key()),
        withSchemas.fromConnectData(topic, event.valueSchema(), event.value()),
        headers);
  }
}
