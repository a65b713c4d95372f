package io.cdcsink.benchmark.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/** Writes keys and values as Debezium's PostgreSQL connector and Connect's JSON converter do. */
final class Envelopes {
  private static final String SOURCE_SCHEMA =
      """
      {"type":"struct","fields":[{"type":"string","optional":false,"field":"version"},\
      {"type":"string","optional":false,"field":"connector"},\
      {"type":"string","optional":false,"field":"name"},\
      {"type":"int64","optional":false,"field":"ts_ms"},\
      {"type":"string","optional":true,"name":"io.debezium.data.Enum","version":1,"parameters":\
      {"allowed":"true,first,first_in_data_collection,last_in_data_collection,last,false,incremental"},\
      "default":"false","field":"snapshot"},{"type":"string","optional":false,"field":"db"},\
      {"type":"string","optional":true,"field":"sequence"},\
      {"type":"int64","optional":true,"field":"ts_us"},{"type":"int64","optional":true,"field":"ts_ns"},\
      {"type":"string","optional":false,"field":"schema"},\
      {"type":"string","optional":false,"field":"table"},\
      {"type":"int64","optional":true,"field":"txId"},{"type":"int64","optional":true,"field":"lsn"},\
      {"type":"int64","optional":true,"field":"xmin"}],"optional":false,\
      "name":"io.debezium.connector.postgresql.Source","version":1,"field":"source"},\
      {"type":"struct","fields":[{"type":"string","optional":false,"field":"id"},\
      {"type":"int64","optional":false,"field":"total_order"},\
      {"type":"int64","optional":false,"field":"data_collection_order"}],"optional":true,\
      "name":"event.block","version":1,"field":"transaction"},\
      {"type":"string","optional":false,"field":"op"},{"type":"int64","optional":true,"field":"ts_ms"},\
      {"type":"int64","optional":true,"field":"ts_us"},{"type":"int64","optional":true,"field":"ts_ns"}""";
  private static final String KEY_SCHEMA =
      """
      {"type":"struct","fields":[{"type":"int64","optional":false,"field":"id"}],"optional":false,\
      "name":"shop.public.%s.Key"}""";

  private final String table;
  private final boolean schemas;
  private final String keySchema;
  private final String valueSchema;

  Envelopes(Workload workload, String table) {
    this.table = table;
    schemas = workload.schemas();
    keySchema = KEY_SCHEMA.formatted(table);
    String row =
        "{\"type\":\"struct\",\"fields\":[%s],\"optional\":true,\"name\":\"shop.public.%s.Value\""
            .formatted(
                Rows.columns(workload.columns()).stream()
                    .map(Envelopes::field)
                    .collect(joining(",")),
                table);
    valueSchema =
        """
        {"type":"struct","fields":[%1$s,"field":"before"},%1$s,"field":"after"},%2$s],\
        "optional":false,"name":"shop.public.%3$s.Envelope","version":2}"""
            .formatted(row, SOURCE_SCHEMA, table);
  }

  private static String field(Rows.Column column) {
    return "{\"type\":\"%s\",\"optional\":%s,%s\"field\":\"%s\"}"
        .formatted(
            column.connectType(),
            !column.name().equals("id"),
            column.name().equals(Rows.TIME)
                ? "\"name\":\"io.debezium.time.MicroTimestamp\",\"version\":1,"
                : "",
            column.name());
  }

  byte[] key(int key) {
    return wrap(keySchema, "{\"id\":" + key + "}");
  }

  byte[] value(int change, char operation, String before, String after) {
    long micros = Rows.microsOf(change);
    long lsn = 5_000_000_000L + change * 256L;
    String millis = "\"ts_ms\":" + micros / 1_000;
    String finer = "\"ts_us\":" + micros + ",\"ts_ns\":" + micros * 1_000;
    return wrap(
        valueSchema,
        ("{\"before\":" + before + ",\"after\":" + after)
            + ",\"source\":{\"version\":\"3.6.0.Final\",\"connector\":\"postgresql\",\"name\":\"shop\","
            + (millis + ",\"snapshot\":\"false\",\"db\":\"shop\",")
            + ("\"sequence\":\"[\\\"" + (lsn - 64) + "\\\",\\\"" + lsn + "\\\"]\"," + finer)
            + (",\"schema\":\"public\",\"table\":\"" + table + "\",\"txId\":" + (1_000 + change))
            + (",\"lsn\":" + lsn + ",\"xmin\":null},\"transaction\":null,")
            + ("\"op\":\"" + operation + "\"," + millis + "," + finer + "}"));
  }

  private byte[] wrap(String schema, String payload) {
    return (schemas ? "{\"schema\":" + schema + ",\"payload\":" + payload + "}" : payload)
        .getBytes(UTF_8);
  }
}
