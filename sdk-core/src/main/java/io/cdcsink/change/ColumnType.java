package io.cdcsink.change;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column's type, which says how to read the encoded values that Debezium writes. Immutable. */
public final class ColumnType {
  private static final Pattern SYNTAX =
      Pattern.compile(
          "([a-z][a-z0-9 ]*?) *(?:\\( *(\\d{1,4}) *(?:, *(-?\\d{1,4}) *)?\\))?( [a-z ]+)?(\\[\\])?");

  // Unlike a timestamp, MySQL's datetime is sent in milliseconds and SQL Server's datetime2 in
  // nanos.
  private static final Map<String, Integer> IMPLIED_PRECISION =
      Map.of("datetime", 3, "datetime2", 7);

  private static final String HEX = "hex";

  private final Kind kind;
  private final int precision;
  private final int scale;
  private final boolean isArray;
  private final boolean isHex;

  /** The types, each with the names that {@link #parse} accepts. A later release can add one. */
  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
  public enum Kind {
    BOOLEAN("boolean", "bool"),
    SMALLINT("smallint", "int2", "tinyint"),
    INTEGER("integer", "int", "int4"),
    BIGINT("bigint", "int8"),
    REAL("real", "float4"),
    DOUBLE("double precision", "double", "float8"),
    TEXT("text", "string", "varchar", "char", "character", "character varying"),
    UUID("uuid"),
    TIMETZ("timetz", "time with time zone"),
    TIMESTAMPTZ("timestamptz", "timestamp with time zone"),
    DECIMAL("decimal", "numeric"),
    BYTES("bytea", "bytes", "binary", "varbinary", "blob", HEX),
    BITS("varbit", "bit", "bit varying"),
    JSON("json", "jsonb"),
    DATE("date"),
    TIME("time", "time without time zone"),
    TIMESTAMP("timestamp", "timestamp without time zone", "datetime", "datetime2"),
    INTERVAL("interval");

    private final List<String> names;

    Kind(String... names) {
      this.names = List.of(names);
    }
  }

  ColumnType(Kind kind, int precision, int scale, boolean isArray) {
    this(kind, precision, scale, isArray, false);
  }

  private ColumnType(Kind kind, int precision, int scale, boolean isArray, boolean isHex) {
    this.isHex = isHex;
    this.kind = kind;
    this.precision = precision;
    this.scale = scale;
    this.isArray = isArray;
  }

  /** A type with no stated precision or scale. */
  public static ColumnType of(Kind kind) {
    return of(kind, -1, -1);
  }

  /** A type with a {@link #precision()} and a {@link #scale()}, each -1 if unstated. */
  public static ColumnType of(Kind kind, int precision, int scale) {
    return new ColumnType(kind, precision, scale, false);
  }

  /**
   * Reads a type as SQL spells it: "decimal(12,2)", "timestamp(3)", "date[]", "jsonb". The type
   * "hex" is bytes that the stream writes as hexadecimal digits.
   *
   * @throws IllegalArgumentException if it is not one, listing those that are
   */
  public static ColumnType parse(String text) {
    Matcher match = SYNTAX.matcher(text.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " "));
    if (match.matches()) {
      String name = match.group(1) + requireNonNullElse(match.group(4), "");
      int precision =
          match.group(2) == null
              ? IMPLIED_PRECISION.getOrDefault(name, -1)
              : Integer.parseInt(match.group(2));
      int scale =
          match.group(3) != null ? Integer.parseInt(match.group(3)) : precision < 0 ? -1 : 0;
      for (Kind kind : Kind.values()) {
        if (kind.names.contains(name)) {
          return new ColumnType(
              kind,
              precision,
              kind == Kind.DECIMAL ? scale : -1,
              match.group(5) != null,
              name.equals(HEX));
        }
      }
    }
    String known =
        Stream.of(Kind.values()).map(kind -> kind.names.get(0)).collect(Collectors.joining(", "));
    throw new IllegalArgumentException(
        "Unknown type '" + text + "'. Use one of " + known + ", as in decimal(12,2) or date[]");
  }

  /** The kind of the column's values, or of their items if the values are arrays. */
  public Kind kind() {
    return kind;
  }

  /**
   * The digits of a decimal, the fractional digits of a time (up to 3 is sent in milliseconds, up
   * to 6 in microseconds, else nanoseconds), or the length of bits; -1 if unstated.
   */
  public int precision() {
    return precision;
  }

  /** The fractional digits of a decimal; -1 with no precision if unstated. */
  public int scale() {
    return scale;
  }

  /** Whether the column's values are lists. */
  public boolean isArray() {
    return isArray;
  }

  /** The type of an array of these. */
  public ColumnType asArray() {
    return new ColumnType(kind, precision, scale, true, isHex);
  }

  boolean isHex() {
    return isHex;
  }

  /** Whether the stream's form of a value differs from the value, as base64 does from a decimal. */
  public boolean isEncoded() {
    return switch (kind) {
      case DECIMAL, BYTES, BITS, JSON, DATE, TIME, TIMESTAMP, INTERVAL -> true;
      default -> false;
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ColumnType that
        && kind == that.kind
        && precision == that.precision
        && scale == that.scale
        && isArray == that.isArray
        && isHex == that.isHex;
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind, precision, scale, isArray, isHex);
  }

  /** The type's name in SQL. */
  @Override
  public String toString() {
    String size = kind == Kind.DECIMAL ? precision + "," + scale : String.valueOf(precision);
    return (isHex ? HEX : kind.names.get(0))
        + (precision < 0 ? "" : "(" + size + ")")
        + (isArray ? "[]" : "");
  }
}
