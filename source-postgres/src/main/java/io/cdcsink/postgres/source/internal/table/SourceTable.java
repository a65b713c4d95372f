package io.cdcsink.postgres.source.internal.table;

import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.r2dbc.spi.Readable;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** The polled table, as the catalog has it. */
public record SourceTable(String oid, String schema, String name, List<Column> columns) {
  private static final String COLUMNS =
      """
      SELECT c.oid::text, nspname::text, relname::text, pg_is_in_recovery() AS standby,
        row_security_active(c.oid) AS hidden, NOT attnotnull AS nullable,
        attname::text AS name, format_type(atttypid, -1) AS type,
        format_type(coalesce(nullif(typbasetype, 0), atttypid), NULL) AS base,
        coalesce((SELECT array_position(conkey, attnum) FROM pg_constraint
                  WHERE conrelid = c.oid AND contype = 'p'), 0) AS key_place
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
      WHERE c.oid = to_regclass($1::text) AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
      """;

  /**
   * One column.
   *
   * @param base its type, or its domain's
   * @param keyPlace its place in the primary key, from 1; or 0
   */
  public record Column(String name, String type, String base, int keyPlace, boolean nullable) {
    /** In a query that calls the table t. */
    public String sql() {
      return "t." + Sql.quote(name);
    }
  }

  private record Found(
      String oid, String schema, String name, boolean standby, boolean hidesRows, Column column) {
    static Found read(Readable row) {
      return new Found(
          Sql.text(row, "oid"),
          Sql.text(row, "nspname"),
          Sql.text(row, "relname"),
          Sql.flag(row, "standby"),
          Sql.flag(row, "hidden"),
          new Column(
              Sql.text(row, "name"),
              Sql.text(row, "type"),
              Sql.text(row, "base"),
              Sql.integer(row, "key_place"),
              Sql.flag(row, "nullable")));
    }
  }

  public static Mono<SourceTable> describe(Session session, String name) {
    String quoted = Stream.of(name.split("\\.", 2)).map(Sql::quote).collect(joining("."));
    return session.query(COLUMNS, Found::read, quoted).map(found -> of(name, found));
  }

  private static SourceTable of(String name, List<Found> found) {
    if (found.isEmpty()) {
      throw new SetupException(
          "There is no table %s to poll. Check the database, the schema and the letter case. A view will not do."
              .formatted(name));
    }
    Found first = found.get(0);
    if (first.standby) {
      throw new SetupException(
          "A standby cannot tell which transactions are still open, so rows would be skipped. Poll the primary.");
    }
    if (first.hidesRows) {
      throw new SetupException(
          "Row-level security would hide rows of %s from polling. Give the user BYPASSRLS: ALTER ROLE name BYPASSRLS."
              .formatted(name));
    }
    return new SourceTable(
        first.oid, first.schema, first.name, found.stream().map(Found::column).toList());
  }

  /** The column of this name, which must have one of the types, if any are given. */
  public Column column(String name, String... types) {
    Column column =
        columns.stream()
            .filter(candidate -> candidate.name.equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new SetupException(
                        "Table %s has no column %s. It has %s."
                            .formatted(this, name, columns.stream().map(Column::name).toList())));
    if (types.length > 0 && !List.of(types).contains(column.base)) {
      throw new SetupException(
          "Column %s of %s is %s, and must be %s."
              .formatted(name, this, column.base, String.join(" or ", types)));
    }
    return column;
  }

  public String quoted() {
    return Sql.quote(schema) + "." + Sql.quote(name);
  }

  @Override
  public String toString() {
    return schema + "." + name;
  }

  public Column timestamp(String name) {
    return column(name, "timestamp with time zone", "timestamp without time zone");
  }

  public List<Column> primaryKey() {
    return columns.stream()
        .filter(column -> column.keyPlace > 0)
        .sorted(Comparator.comparing(Column::keyPlace))
        .toList();
  }

  /**
   * A condition on pg_locks: a write to this table, to a partition of it or to one of the others.
   */
  public String writeLocks(List<String> otherOids) {
    return """
        mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND (relation IN (%s) OR relation IN (SELECT relid FROM pg_partition_tree(%s::oid)))
        """
        .formatted(Stream.concat(Stream.of(oid), otherOids.stream()).collect(joining(", ")), oid);
  }
}
