package io.cdcsink.postgres.internal.value;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Json;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Column;
import java.nio.BufferUnderflowException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the values that Debezium sends as a struct or a map: hstore, shapes, PostGIS and sparse
 * vectors.
 */
final class StructCells {
  private StructCells() {}

  /** Whether one value of the column is a list. */
  static boolean isVector(Column column) {
    return column.scalar().equals("vector") || column.scalar().equals("halfvec");
  }

  /** Any other value is written as it is. */
  static String text(Column column, Object value) {
    Object parsed = column.scalar().equals("hstore") ? parsed(value) : value;
    if (column.type() != null || !(parsed instanceof Map<?, ?> struct)) {
      return Cells.plain(value);
    }
    try {
      return switch (column.scalar()) {
        case "hstore" -> hstore(struct);
        case "point" -> point(struct);
        case "line" -> "{%s,%s,%s}".formatted(struct.get("a"), struct.get("b"), struct.get("c"));
        case "circle" ->
            "<%s,%s>".formatted(point((Map<?, ?>) field(struct, "center")), struct.get("radius"));
        case "box", "lseg", "path", "polygon" -> shape(column.scalar(), struct);
        case "geometry", "geography" ->
            struct.containsKey("wkb") ? postgis(struct) : Cells.plain(value);
        case "sparsevec" -> sparseVector(struct);
        default -> Cells.plain(value);
      };
    } catch (IllegalArgumentException
        | ClassCastException
        | IndexOutOfBoundsException
        | BufferUnderflowException e) {
      throw column.refusal(
          "cannot hold a struct of this shape. Give it the source's type, or jsonb");
    }
  }

  private static @Nullable Object parsed(Object value) {
    Object parsed = value instanceof String text && text.startsWith("{") ? Json.parse(text) : value;
    return parsed instanceof Json json ? json.value() : parsed;
  }

  private static String hstore(Map<?, ?> pairs) {
    return pairs.entrySet().stream()
        .map(
            pair ->
                Sql.element(Cells.plain(pair.getKey()))
                    + "=>"
                    + Sql.element(pair.getValue() == null ? null : Cells.plain(pair.getValue())))
        .collect(joining(","));
  }

  private static String point(Map<?, ?> struct) {
    return struct.containsKey("x")
        ? "(" + struct.get("x") + "," + struct.get("y") + ")"
        : wkb(struct).point();
  }

  private static String shape(String type, Map<?, ?> struct) {
    List<String> points = wkb(struct).points();
    boolean closed =
        struct.get("extensions") instanceof Map<?, ?> more && "true".equals(more.get("closed"));
    return switch (type) {
      case "box" -> points.get(0) + "," + points.get(2);
      // WKB ends a ring with its first point.
      case "polygon" ->
          "(" + String.join(",", points.subList(0, Math.max(1, points.size() - 1))) + ")";
      default -> (closed ? "(%s)" : "[%s]").formatted(String.join(",", points));
    };
  }

  private static String postgis(Map<?, ?> struct) {
    return wkb(struct).extendedHex(struct.get("srid") instanceof Number srid ? srid.intValue() : 0);
  }

  private static Wkb wkb(Map<?, ?> struct) {
    Object bytes = field(struct, "wkb");
    return new Wkb(bytes instanceof byte[] raw ? raw : Base64.getDecoder().decode((String) bytes));
  }

  /** A map whose keys are numbers is a list of pairs in Connect's JSON, and of structs in Avro. */
  private static String sparseVector(Map<?, ?> struct) {
    Object vector = field(struct, "vector");
    Stream<String> entries =
        vector instanceof Map<?, ?> map
            ? map.entrySet().stream().map(entry -> entry.getKey() + ":" + entry.getValue())
            : ((List<?>) vector).stream().map(StructCells::entry);
    return entries.collect(joining(",", "{", "}/" + struct.get("dimensions")));
  }

  private static String entry(@Nullable Object entry) {
    if (entry instanceof List<?> pair) {
      return pair.get(0) + ":" + pair.get(1);
    }
    return entry instanceof Map<?, ?> pair ? pair.get("key") + ":" + pair.get("value") : "null";
  }

  private static Object field(Map<?, ?> struct, String name) {
    Object value = struct.get(name);
    if (value == null) {
      throw new IllegalArgumentException("no " + name);
    }
    return value;
  }
}
