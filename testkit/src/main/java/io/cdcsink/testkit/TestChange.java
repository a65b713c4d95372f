package io.cdcsink.testkit;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.format.Formats;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Builds a change to a table whose key is {@code id}, as a {@link Change} for a sink or as a
 * Debezium record for a source. Immutable: each method returns a copy.
 *
 * <pre>{@code
 * TestChange.update("orders", 7).at(141).with("status", "paid").toRecord()
 * }</pre>
 */
public final class TestChange {
  /** The placeholder that Debezium sends for a large column that an update left alone. */
  public static final String UNCHANGED = "__debezium_unavailable_value";

  private final String op;
  private final Row key;
  private final Row row;
  private final @Nullable Row before;
  private final Row source;

  private TestChange(String op, Row key, Row row, @Nullable Row before, Row source) {
    this.op = op;
    this.key = key;
    this.row = row;
    this.before = before;
    this.source = source;
  }

  /** A new row, with only its id so far. */
  public static TestChange insert(String table, Object id) {
    return of("c", table, Row.of(Map.of("id", id)));
  }

  /** A changed row, with only its id so far. */
  public static TestChange update(String table, Object id) {
    return of("u", table, Row.of(Map.of("id", id)));
  }

  /** The removal of the row with this id. */
  public static TestChange delete(String table, Object id) {
    return of("d", table, Row.of(Map.of("id", id)));
  }

  /** The removal of all older rows. */
  public static TestChange truncate(String table) {
    return of("t", table, Row.empty());
  }

  private static TestChange of(String op, String table, Row key) {
    Row source =
        Row.empty()
            .with("connector", "postgresql")
            .with("name", "test")
            .with("db", "test")
            .with("schema", "public")
            .with("table", table)
            .with("lsn", 1)
            .with("ts_ms", 1_700_000_000_000L);
    return new TestChange(op, key, key, null, source);
  }

  /** The change's log position, and so its version. Default 1. */
  public TestChange at(long lsn) {
    return new TestChange(op, key, row, before, source.with("lsn", lsn));
  }

  /** Default: one fixed time for all changes. */
  public TestChange sourceTime(Instant time) {
    return new TestChange(op, key, row, before, source.with("ts_ms", time.toEpochMilli()));
  }

  /** Default "public". */
  public TestChange schema(String schema) {
    return new TestChange(op, key, row, before, source.with("schema", schema));
  }

  /** Another key than {@code id}, with its columns in order. It replaces {@code id} in the row. */
  public TestChange key(Row columns) {
    Row rest = row.without(key.columns().toArray(String[]::new));
    return new TestChange(op, columns, rest.mergedOver(columns), before, source);
  }

  /** Sets a column of the new row, or of a delete's old row. */
  public TestChange with(String column, @Nullable Object value) {
    return new TestChange(op, key, row.with(column, value), before, source);
  }

  /** Sets a column of an update's old row. */
  public TestChange before(String column, @Nullable Object value) {
    return new TestChange(
        op, key, row, requireNonNullElse(before, key).with(column, value), source);
  }

  /** On the topic "test.SCHEMA.TABLE". */
  public SourceRecord toRecord() {
    Row old = op.equals("d") ? row : before;
    Row value =
        Row.empty()
            .with("before", old == null ? null : old.toMap())
            .with("after", op.equals("c") || op.equals("u") ? row.toMap() : null)
            .with("source", source.toMap())
            .with("op", op);
    String topic = "test." + source.text("schema") + "." + source.text("table");
    return new SourceRecord(
        topic, 0, key.columns().isEmpty() ? null : key.toJson(), value.toJson(), List.of());
  }

  /** As a pipeline would decode {@link #toRecord()}. */
  public Change toChange() {
    SourceRecord record = toRecord();
    return Formats.debezium().decoder(record.topic(), null).decode(record).get(0);
  }
}
