package io.cdcsink.kafka.sink.internal.record;

import io.cdcsink.change.Bits;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.internal.shared.SlicedRow;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row in the form in which it is published, with its types as a JSON object. */
record TypedRow(Row row, String types) {
  static final String NO_TYPES = "{}";

  private static final Cache<Schema, Types> KNOWN = new Cache<>();
  private static @Nullable Types last; // immutable, so a race only costs a look-up

  private record Types(Schema schema, String json, boolean hasJsonColumns) {}

  @SuppressWarnings("ReferenceEquality") // a table's rows share their schema
  static TypedRow of(Row row) {
    Types types = last;
    if (types == null || types.schema != row.schema()) {
      Types equal = KNOWN.get(row.schema(), TypedRow::typesOf);
      types = new Types(row.schema(), equal.json, equal.hasJsonColumns);
      last = types;
    }
    return row instanceof SlicedRow && !types.hasJsonColumns
        ? new TypedRow(row, types.json)
        : decoded(row, types.json);
  }

  static String stated(Schema schema) {
    return schema.types().isEmpty() ? NO_TYPES : KNOWN.get(schema, TypedRow::typesOf).json;
  }

  /** A mapping may have added values whose types only their classes tell. */
  private static TypedRow decoded(Row row, String statedTypes) {
    Map<String, ColumnType> types = new LinkedHashMap<>(row.schema().types());
    Map<String, @Nullable Object> values = new LinkedHashMap<>(row.toMap());
    values.forEach(
        (column, value) -> {
          Kind kind = kindOf(value);
          boolean zoned = value instanceof OffsetDateTime || value instanceof OffsetTime;
          if (kind != null && (zoned || !types.containsKey(column))) {
            types.put(column, ColumnType.of(kind));
          }
        });
    values.replaceAll((column, value) -> types.containsKey(column) ? jsonAsText(value) : value);
    return new TypedRow(
        Row.of(values),
        types.equals(row.schema().types())
            ? statedTypes
            : KNOWN.get(Schema.of(types), TypedRow::typesOf).json);
  }

  /** Nested, a JSON null could not be told from no value. */
  private static @Nullable Object jsonAsText(@Nullable Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(TypedRow::jsonAsText).toList();
    }
    return value instanceof Json json ? json.text() : value;
  }

  private static @Nullable Kind kindOf(@Nullable Object value) {
    if (value instanceof byte[]) {
      return Kind.BYTES;
    } else if (value instanceof Json) {
      return Kind.JSON;
    } else if (value instanceof Bits) {
      return Kind.BITS;
    } else if (value instanceof LocalDate) {
      return Kind.DATE;
    } else if (value instanceof LocalTime) {
      return Kind.TIME;
    } else if (value instanceof OffsetTime) {
      return Kind.TIMETZ;
    } else if (value instanceof LocalDateTime) {
      return Kind.TIMESTAMP;
    } else if (value instanceof Instant || value instanceof OffsetDateTime) {
      return Kind.TIMESTAMPTZ;
    }
    return value instanceof Duration ? Kind.INTERVAL : null;
  }

  private static Types typesOf(Schema schema) {
    Map<String, String> names = new LinkedHashMap<>();
    schema.types().forEach((column, type) -> names.put(column, spell(type)));
    return new Types(
        schema,
        Json.of(names).text(),
        schema.types().values().stream().anyMatch(type -> type.kind() == Kind.JSON));
  }

  /** As SQL does, with "*" for the unstated precision of a decimal that has a scale. */
  private static String spell(ColumnType type) {
    String size =
        type.scale() != -1
            ? "(%s,%s)".formatted(type.precision() < 0 ? "*" : type.precision(), type.scale())
            : type.precision() < 0 ? "" : "(" + type.precision() + ")";
    return ColumnType.of(type.kind()) + size + (type.isArray() ? "[]" : "");
  }
}
