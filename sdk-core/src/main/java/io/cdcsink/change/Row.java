package io.cdcsink.change;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A row's columns, in order. Immutable and safe to share between threads. A column that is absent
 * is not the same as one that is null: see {@link #has}.
 *
 * <p>Values are String, Long, BigInteger, BigDecimal, Boolean, List and Map, as JSON gives them;
 * where the {@link #schema()} types a column, also byte[], {@link Json}, {@link Bits}, LocalDate,
 * LocalTime, LocalDateTime and Duration, and from Debezium's structured times OffsetTime and
 * OffsetDateTime. A row may be decoded only when it is first read, so any method can throw {@link
 * BadChangeException}.
 */
public abstract class Row {

  /** For formats that decode lazily. */
  protected Row() {}

  /** A row with no columns. */
  public static Row empty() {
    return DecodedRow.EMPTY;
  }

  /** A row of these values, in the map's order. */
  public static Row of(Map<String, ? extends @Nullable Object> values) {
    return new DecodedRow(new LinkedHashMap<>(values), Schema.none());
  }

  /** A row of a JSON object's members. */
  public static Row fromJson(String json) {
    JsonSlice object = JsonSlice.parse(json);
    if (!object.isObject()) {
      throw new BadChangeException("a row must be a JSON object");
    }
    return of(object.toMap());
  }

  /** Every column and its value, unmodifiable. */
  public abstract Map<String, @Nullable Object> toMap();

  /** The column types that the stream gave or the user declared. */
  public abstract Schema schema();

  /** The row as one line of UTF-8 JSON. */
  public byte[] toJson() {
    return Values.json(toMap());
  }

  /** One decoded value as JSON, for a subclass that writes {@link #toJson()} itself. */
  protected static byte[] toJson(@Nullable Object value) {
    return Values.json(value);
  }

  /** This row with {@code types} applied to the columns that are not decoded yet. */
  public Row withTypes(Schema types) {
    Schema merged = types.under(schema());
    Map<String, @Nullable Object> values = new LinkedHashMap<>(toMap());
    values.replaceAll(merged::read);
    return new DecodedRow(values, merged);
  }

  /** The names of the columns that are present, in order. */
  public final Set<String> columns() {
    return toMap().keySet();
  }

  /** Whether the column is present, even as null. */
  public final boolean has(String column) {
    return toMap().containsKey(column);
  }

  /** The column's value; null if it is null or absent. */
  public final @Nullable Object get(String column) {
    return toMap().get(column);
  }

  /**
   * The column's value as a Long, BigDecimal, Instant, enum or any other type that Jackson can
   * make; null if it is null or absent. A time with no zone is taken as UTC.
   *
   * @throws BadChangeException if a number would lose digits, or a time is a number of unknown unit
   */
  public final <T> @Nullable T get(String column, Class<T> type) {
    Object value = get(column);
    return value == null || type.isInstance(value)
        ? type.cast(value)
        : TypedAccess.value(column, value, type);
  }

  /**
   * This row as a record, or as a class with a constructor that takes no arguments. Names match
   * whatever their letter case and underscores, so {@code full_name} fills {@code fullName};
   * Jackson's annotations apply. Values convert as in {@link #get(String, Class)}. Other columns
   * are ignored.
   *
   * @throws BadChangeException if a value does not fit, as null does not fit an int
   */
  public final <T> T as(Class<T> type) {
    return TypedAccess.object(toMap(), type);
  }

  /** The column's value as its JSON form spells it, without quotes; null if null or absent. */
  public final @Nullable String text(String column) {
    Object value = get(column);
    return value == null ? null : Values.text(value);
  }

  /** Adds or replaces a column. */
  public final Row with(String column, @Nullable Object value) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>(toMap());
    values.put(column, value);
    return new DecodedRow(values, schema().renamed(name -> name.equals(column) ? null : name));
  }

  /** All but these columns. */
  public final Row without(String... columns) {
    List<String> dropped = List.of(columns);
    return renamed(name -> dropped.contains(name) ? null : name);
  }

  /** Only these columns, in this order. One that is absent stays absent. */
  public final Row select(List<String> columns) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    columns.stream().filter(this::has).forEach(column -> values.put(column, get(column)));
    return new DecodedRow(values, schema().renamed(name -> columns.contains(name) ? name : null));
  }

  /** Renames columns, all at once, from each key of {@code names} to its value. */
  public final Row rename(Map<String, String> names) {
    return renamed(name -> names.getOrDefault(name, name));
  }

  /** This row, with the columns that it lacks taken from {@code older}. */
  public final Row mergedOver(Row older) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>(older.toMap());
    values.putAll(toMap());
    return new DecodedRow(values, older.schema().under(schema()));
  }

  private Row renamed(Function<String, @Nullable String> newName) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    toMap()
        .forEach(
            (column, value) -> {
              String name = newName.apply(column);
              if (name != null && values.containsKey(name)) {
                throw new BadChangeException("two columns would be named " + name);
              } else if (name != null) {
                values.put(name, value);
              }
            });
    return new DecodedRow(values, schema().renamed(newName));
  }

  /** Rows are equal when their JSON forms hold the same values, in any order. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Row row
        && JsonSlice.parse(toJson()).toMap().equals(JsonSlice.parse(row.toJson()).toMap());
  }

  @Override
  public final int hashCode() {
    return columns().hashCode();
  }

  /** Names the columns only, to keep row contents out of logs. */
  @Override
  public final String toString() {
    return "Row" + columns();
  }
}
