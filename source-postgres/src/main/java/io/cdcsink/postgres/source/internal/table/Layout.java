package io.cdcsink.postgres.source.internal.table;

import static java.util.stream.Collectors.joining;

import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.source.internal.table.SourceTable.Column;
import java.util.List;

/**
 * The meaning of a polled row, as SQL for its record's key and value. Apart from a payload, the
 * value is an envelope of the versioned format that still lacks its version.
 */
public sealed interface Layout {
  default String key(SourceTable table, Settings settings) {
    return "NULL::bytea";
  }

  String value(SourceTable table, Settings settings);

  /** Each row is a change to the polled table itself. */
  record Rows() implements Layout {
    /** Little-endian bytes, as Debezium writes bits. */
    private static final String BITS =
        """
        (SELECT decode(string_agg(
            lpad(to_hex(lpad(right(left(%1$s::text, i), 8), 8, '0')::bit(8)::int), 2, '0'), '' ORDER BY i DESC), 'hex')
          FROM generate_series(length(%1$s), 1, -8) i)
        """;

    @Override
    public String key(SourceTable table, Settings settings) {
      List<Column> key = table.primaryKey();
      return bytes(
          "json_build_object(%s)"
              .formatted(pairs(key.isEmpty() ? List.of(table.column(settings.column())) : key)));
    }

    @Override
    public String value(SourceTable table, Settings settings) {
      String row =
          table.columns().stream()
              .map(
                  column ->
                      JsonCells.unmistakable(column, spelled(column))
                          + " AS "
                          + Sql.quote(column.name()))
              .collect(joining(", ", "(SELECT to_json(r.*) FROM (SELECT ", ") r)"));
      return envelope(
          "'op', '%s', 'after', %s, 'json_text', %s"
              .formatted(settings.byId() ? "c" : "u", row, JsonCells.sentAsText(table.columns())),
          "ARRAY[%s, %s]".formatted(literal(table.schema()), literal(table.name())),
          table,
          settings);
    }

    private static String pairs(List<Column> columns) {
      return columns.stream()
          .map(column -> literal(column.name()) + ", " + spelled(column))
          .collect(joining(", "));
    }

    /** Where PostgreSQL's JSON is not the stream's. */
    private static String spelled(Column column) {
      return switch (column.base()) {
        case "bytea" -> base64(column.sql());
        case "bit" -> base64(BITS.formatted(column.sql()));
        case "money" -> column.sql() + "::numeric";
        default -> column.sql();
      };
    }

    private static String base64(String bytes) {
      return "replace(encode(%s, 'base64'), chr(10), '')".formatted(bytes);
    }
  }

  /** A change to another table. */
  record Changes(String table, String operation, String before, String after) implements Layout {
    @Override
    public String value(SourceTable log, Settings settings) {
      return envelope(
          "'op', %s, 'before', %s, 'after', %s"
              .formatted(
                  log.column(operation).sql(),
                  log.column(before, "jsonb", "json", "hstore").sql(),
                  log.column(after, "jsonb", "json", "hstore").sql()),
          "regexp_match(%s::text, '^(?:([^.]*)[.])?(.*)$')".formatted(log.column(table).sql()),
          log,
          settings);
    }
  }

  /** A record in any format. */
  record Payload(String column) implements Layout {
    @Override
    public String value(SourceTable table, Settings settings) {
      Column payload = table.column(column, "jsonb", "json", "text", "character varying", "bytea");
      return payload.base().equals("bytea") ? payload.sql() + "::bytea" : bytes(payload.sql());
    }
  }

  /** {@code names} is an array of the changed table's schema and name. */
  private static String envelope(
      String fields, String names, SourceTable table, Settings settings) {
    String time = settings.timeColumn();
    String micros = time == null ? "NULL" : micros(table.timestamp(time).sql());
    return bytes(
        """
        json_build_object(%1$s, 'source', json_build_object(
          'db', current_database(), 'schema', (%2$s)[1], 'table', (%2$s)[2], 'ts_us', %3$s))
        """
            .formatted(fields, names, micros));
  }

  /** A time since 1970. One before that, or an infinite one, counts as 0. */
  static String micros(String time) {
    return "CASE WHEN isfinite(%1$s) THEN greatest(extract(epoch FROM %1$s) * 1000000, 0)::bigint ELSE 0 END"
        .formatted(time);
  }

  private static String bytes(String value) {
    return "convert_to(%s::text, 'UTF8')".formatted(value);
  }

  /**
   * Written as code points, so that no character of the text means anything to the server or the
   * driver.
   */
  static String literal(String text) {
    return text.codePoints().mapToObj("\\U%08x"::formatted).collect(joining("", "E'", "'"));
  }
}
