package io.cdcsink.debezium.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Header;
import io.cdcsink.change.Json;
import io.cdcsink.debezium.internal.catalog.Captured;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.values.EventJson;
import io.cdcsink.source.SourceRecord;
import io.debezium.data.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Struct;

/** Writes Debezium's events as Kafka Connect would put them on a topic. */
public final class Records {
  private final EventJson json = new EventJson();

  /** Heartbeats, messages and the bounds of transactions only move the position. */
  public static boolean isBookkeeping(ConnectRecord<?> event) {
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

  /**
   * A truncate that ranks just below a snapshot at this place. With a top-level time it could be
   * taken for a change that follows the snapshot, and so outrank its rows.
   */
  public static SourceRecord truncateBefore(long snapshotLsn, Captured table, Settings settings) {
    Map<String, Object> source =
        Map.of(
            "connector", "postgresql",
            "name", settings.origin(),
            "db", settings.database(),
            "schema", table.schema(),
            "table", table.table(),
            "lsn", snapshotLsn - 1,
            "ts_ms", System.currentTimeMillis());
    byte[] value = Json.of(Map.of("op", "t", "source", source)).text().getBytes(UTF_8);
    return new SourceRecord(
        settings.origin() + "." + table.name(), snapshotLsn, null, value, List.of());
  }

  public SourceRecord convert(ConnectRecord<?> event, long offset) {
    List<Header> headers = new ArrayList<>();
    for (var header : event.headers()) {
      headers.add(new Header(header.key(), json.bare(header.schema(), header.value())));
    }
    return new SourceRecord(
        event.topic(),
        offset,
        event.key() == null ? null : json.withSchema(event.keySchema(), event.key()),
        json.withSchema(event.valueSchema(), event.value()),
        headers);
  }
}
