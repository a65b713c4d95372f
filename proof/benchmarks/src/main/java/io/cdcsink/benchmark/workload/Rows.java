package io.cdcsink.benchmark.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The table's columns, and the row that each change leaves. */
public final class Rows {
  public static final int COLUMNS = 9;

  /** Microseconds since 1970 in the stream, which a sink that reads schemas must convert. */
  public static final String TIME = "updated_at";

  private static final List<String> STATUSES = List.of("placed", "paid", "packed", "shipped");
  private static final List<Column> FIRST =
      List.of(
          new Column("id", "int64", "bigint"),
          new Column("customer_id", "int32", "integer"),
          new Column("status", "string", "text"),
          new Column("email", "string", "text"),
          new Column("address", "string", "text"),
          new Column("total_cents", "int64", "bigint"),
          new Column("gift", "boolean", "boolean"),
          new Column(TIME, "int64", "timestamp"),
          new Column("revision", "int32", "integer"));

  /** A column, with its type in Kafka Connect and in PostgreSQL. */
  public record Column(String name, String connectType, String sqlType) {}

  private Rows() {}

  public static List<Column> columns(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> i < COLUMNS ? FIRST.get(i) : new Column("extra_" + i, "string", "text"))
        .toList();
  }

  static long microsOf(int change) {
    return 1_790_000_000_000_000L + change * 1_001L;
  }

  static ObjectNode of(int key, int change, int columns) {
    var random = new SplittableRandom(change);
    int customer = random.nextInt(1_000_000);
    ObjectNode row =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", key)
            .put("customer_id", customer)
            .put("status", STATUSES.get(random.nextInt(STATUSES.size())))
            .put("email", "customer" + customer + "@example.com")
            .put(
                "address",
                random.nextInt(1_000)
                    + " Long Harbour Road, flat "
                    + random.nextInt(100)
                    + ", Northfield "
                    + random.nextInt(100_000))
            .put("total_cents", random.nextInt(1_000_000))
            .put("gift", random.nextBoolean())
            .put(TIME, microsOf(change))
            .put("revision", change);
    for (int i = COLUMNS; i < columns; i++) {
      row.put("extra_" + i, Integer.toString(random.nextInt(), 36));
    }
    return row;
  }

  /** Whether each column has its value. The time may be in microseconds, or in ISO-8601. */
  static boolean same(ObjectNode expected, JsonNode found) {
    return expected.properties().stream()
        .allMatch(
            column -> {
              JsonNode value = found.path(column.getKey());
              return (column.getKey().equals(TIME) && value.isTextual())
                  ? time(column.getValue().asLong()).equals(LocalDateTime.parse(value.asText()))
                  : column.getValue().equals(value)
                      || column.getValue().asText().equals(value.asText());
            });
  }

  public static LocalDateTime time(long micros) {
    return LocalDateTime.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneOffset.UTC);
  }
}
