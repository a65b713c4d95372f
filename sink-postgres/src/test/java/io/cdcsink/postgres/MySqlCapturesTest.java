package io.cdcsink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Delivery;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MySQL's streams into the PostgreSQL tables that a user would write for them. */
class MySqlCapturesTest extends DatabaseTest {
  private static final String SHOP =
      """
      CREATE TABLE customers (id bigint PRIMARY KEY, full_name text, email text, tier text,
        active smallint, updated_at timestamp(6), rev int);
      CREATE TABLE inventory_levels (warehouse text, product_id int, on_hand int, reserved int, rev int,
        PRIMARY KEY (warehouse, product_id));
      CREATE TABLE order_items (order_id bigint, line_no int, product_id int, quantity int,
        unit_price numeric(10,2), rev int, PRIMARY KEY (order_id, line_no));
      CREATE TABLE orders (id bigint PRIMARY KEY, status text, customer_id bigint, total numeric(12,2),
        placed_at timestamptz, rev int);
      CREATE TABLE products (id int PRIMARY KEY, title text, price numeric(10,2), attrs jsonb, flags text, rev int)
      """;
  private static final String SAMPLES =
      """
      CREATE TABLE samples (id int PRIMARY KEY, flag smallint, yes smallint, tiny smallint, big bigint,
        ubig numeric(20), price numeric(12,2), wide numeric(38,10), f real, d double precision, day date,
        t interval, dt timestamp(0), dt6 timestamp(6), ts timestamptz, size text, opts text, doc jsonb,
        body text, bin bytea, bits bit(10), one_bit boolean, status varchar(10), "Order" bigint, email text)
      """;

  /** The top half of unsigned bigint, and a NULL in a column with a default. */
  private static final List<String> LOST =
      List.of("samples.1.ubig", "samples.101.ubig", "samples.103.status");

  @ParameterizedTest
  @ValueSource(strings = {"mysql-shop", "mysql-compressed"})
  void redeliveredItEndsEqualInEveryCell(String name) throws IOException {
    Capture capture = Capture.named(name);
    db.execute(SHOP);

    // Small batches, so that the guards decide and not the engine's compaction.
    CdcPipeline.from(MemorySource.of(Redelivery.of(capture.records(), 1)))
        .types("customers", Map.of("updated_at", "datetime(6)"))
        .types("order_items", Map.of("unit_price", "decimal(10,2)"))
        .types("orders", Map.of("total", "decimal(12,2)"))
        .types("products", Map.of("price", "decimal(10,2)"))
        .filter(change -> !change.table().name().equals("dbz_signal"))
        .delivery(Delivery.defaults().withBuffer(200, 1 << 20))
        .to(sink().build())
        .run()
        .block();

    for (String table :
        List.of("customers", "inventory_levels", "order_items", "orders", "products")) {
      assertThat(wrongCells(capture, table, row -> row)).isEmpty();
    }
  }

  @Test
  void everyTypeLandsAsItWas() throws IOException {
    Capture capture = Capture.named("mysql-types");
    db.execute(SAMPLES);

    CdcPipeline.from(FileSource.of(capture.file()))
        .to(sink().newColumns(NewColumns.IGNORE).build())
        .run()
        .block();

    assertThat(wrongSamples(capture)).containsExactlyInAnyOrderElementsOf(LOST);
  }

  @Test
  void everyTypeLandsWithoutSchemasOnceTheEncodedOnesAreDeclared() throws IOException {
    Capture capture = Capture.named("mysql-types");
    db.execute(SAMPLES);
    List<SourceRecord> records =
        capture.records().stream()
            .map(r -> SourceRecord.of(r.topic(), payload(r.key()), payload(r.value())))
            .toList();

    CdcPipeline.from(MemorySource.of(records))
        .types(
            "samples", Map.of("t", "time", "dt", "datetime", "dt6", "datetime(6)", "day", "date"))
        .types("samples", Map.of("price", "decimal(12,2)", "wide", "decimal(38,10)"))
        .types("samples", Map.of("bin", "bytea", "bits", "bit(10)"))
        .to(sink().newColumns(NewColumns.IGNORE).build())
        .run()
        .block();

    assertThat(wrongSamples(capture)).containsExactlyInAnyOrderElementsOf(LOST);
  }

  private static List<String> wrongSamples(Capture capture) throws IOException {
    // The same interval, spelled in hours as MySQL spells it.
    db.execute("UPDATE samples SET t = extract(epoch FROM t) * interval '1 second'");
    return wrongCells(capture, "samples", MySqlCapturesTest::asPostgresInput);
  }

  private static String payload(byte[] json) {
    return json == null ? null : Row.fromJson(new String(json, UTF_8)).text("payload");
  }

  /** MySQL printed its bytes in hex and its bits as a number. */
  private static Row asPostgresInput(Row row) {
    return row.get("bin") == null
        ? row
        : row.with("bin", "\\x" + row.text("bin"))
            .with("bits", Long.toBinaryString(row.get("bits", Long.class) | 1 << 10).substring(1));
  }

  /**
   * Has PostgreSQL read MySQL's own final rows into a second table, and compares the two. A cell is
   * named "table.id.column"; a row on one side only differs in all of them.
   */
  private static List<String> wrongCells(Capture capture, String table, UnaryOperator<Row> spelling)
      throws IOException {
    String rows =
        Files.readAllLines(capture.file().resolveSibling("expected/" + table + ".jsonl")).stream()
            .map(line -> new String(spelling.apply(Row.fromJson(line)).toJson(), UTF_8))
            .collect(joining(",", "[", "]"));
    db.execute(
        "SET TIME ZONE 'UTC'; CREATE TABLE expected_%s AS SELECT * FROM json_populate_recordset(NULL::%<s, $rows$%s$rows$)"
            .formatted(table, rows));
    String key =
        switch (table) {
          case "inventory_levels" -> "warehouse, product_id";
          case "order_items" -> "order_id, line_no";
          default -> "id";
        };
    assertThat(value("SELECT count(*) FROM expected_" + table)).isNotEqualTo("0");
    return values(
        """
        SELECT concat_ws('.', '%1$s', %2$s, name)
        FROM %1$s copy FULL JOIN expected_%1$s expected USING (%2$s),
          jsonb_object_keys(coalesce(to_jsonb(expected), to_jsonb(copy))) name
        WHERE to_jsonb(copy) -> name IS DISTINCT FROM to_jsonb(expected) -> name"""
            .formatted(table, key));
  }
}
