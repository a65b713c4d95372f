package io.cdcsink.change;

import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.failure.BadChangeException;
import java.time.DateTimeException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The types of a row's columns, as far as they are known. Immutable. */
public final class Schema {
  private static final Schema NONE = new Schema(Map.of(), Encoding.SPELLED_OUT);

  private final Map<String, ColumnType> types;
  private final Encoding encoding;
  private final boolean decodes;

  /** Kept once known, since a schema can be a cache's key for each row. */
  private int hash;

  // Rows of one table share their schemas, so the last merge is nearly always the next one.
  private volatile @Nullable Merge lastMerge;

  private record Merge(Schema over, Schema result) {}

  /** How a record writes the values that JSON lacks. */
  private enum Encoding {
    SPELLED_OUT,
    CONNECT_WITH_SCHEMA,
    CONNECT_WITHOUT_SCHEMA
  }

  private Schema(Map<String, ColumnType> types, Encoding encoding) {
    this.types = Collections.unmodifiableMap(types);
    this.encoding = encoding;
    this.decodes = types.values().stream().anyMatch(ColumnType::isEncoded);
  }

  /** Knows no column's type. */
  public static Schema none() {
    return NONE;
  }

  /** These types, by column. */
  public static Schema of(Map<String, ColumnType> types) {
    return new Schema(new LinkedHashMap<>(types), Encoding.SPELLED_OUT);
  }

  /**
   * For a stream that writes decimals as base64, as Debezium does by default. It settles text such
   * as "1234", which is both base64 and a number.
   */
  public Schema withBase64Decimals() {
    return new Schema(
        types, types.isEmpty() ? Encoding.CONNECT_WITHOUT_SCHEMA : Encoding.CONNECT_WITH_SCHEMA);
  }

  /**
   * Whether the row is Kafka Connect's JSON with no schema, in which any text of unknown type may
   * be base64.
   */
  public boolean isConnectWithoutSchema() {
    return encoding == Encoding.CONNECT_WITHOUT_SCHEMA;
  }

  /** By column. One of unknown type is absent. */
  public Map<String, ColumnType> types() {
    return types;
  }

  /** Whether any column has a type that {@link ColumnType#isEncoded() is encoded}. */
  public boolean hasEncodedColumns() {
    return decodes;
  }

  /**
   * Decodes a column's value by its type. A value that is decoded already stays as it is.
   *
   * @throws BadChangeException if the value is not of that type
   */
  public @Nullable Object read(String column, @Nullable Object value) {
    ColumnType type = types.get(column);
    if (type == null || value == null || !type.isEncoded()) {
      return value;
    }
    try {
      return type.isHex()
          ? fromHex(value)
          : EncodedValues.decode(type, value, encoding != Encoding.SPELLED_OUT);
    } catch (IllegalArgumentException
        | ArithmeticException
        | DateTimeException
        | BadChangeException e) {
      throw new BadChangeException(
          "column " + column + " does not hold a value of type " + type, e.getMessage());
    }
  }

  private static Object fromHex(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(item -> item == null ? null : fromHex(item)).toList();
    }
    return value instanceof byte[] ? value : HexFormat.of().parseHex(value.toString());
  }

  /** These types for the columns that {@code over} does not decode, and its types for the rest. */
  @SuppressWarnings("ReferenceEquality") // the shortcut must be cheaper than the merge
  public Schema under(Schema over) {
    Merge last = lastMerge;
    if (last != null && last.over == over) {
      return last.result;
    }
    Map<String, ColumnType> merged = new LinkedHashMap<>(over.types);
    types.forEach((column, type) -> merged.merge(column, type, Schema::choose));
    var result = new Schema(merged, over.encoding);
    lastMerge = new Merge(over, result);
    return result;
  }

  private static ColumnType choose(ColumnType theirs, ColumnType ours) {
    if (theirs.kind() == Kind.TEXT && ours.kind() == Kind.DECIMAL) {
      // The stream spells these decimals out, and one with no scale is never taken for base64.
      return new ColumnType(Kind.DECIMAL, -1, -1, ours.isArray());
    }
    return theirs.isEncoded() ? theirs : ours;
  }

  /** Follows a row's columns to their new names; null drops one. */
  Schema renamed(Function<String, @Nullable String> newName) {
    if (types.isEmpty()) {
      return this;
    }
    Map<String, ColumnType> renamed = new LinkedHashMap<>();
    types.forEach(
        (column, type) -> {
          String name = newName.apply(column);
          if (name != null) {
            renamed.put(name, type);
          }
        });
    return new Schema(renamed, encoding);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schema that && encoding == that.encoding && types.equals(that.types);
  }

  @Override
  public int hashCode() {
    int known = hash;
    if (known == 0) {
      known = types.hashCode();
      hash = known;
    }
    return known;
  }
}
