package io.cdcsink.change;

import io.cdcsink.failure.BadChangeException;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Which row of its table a change is about. Keys with the same {@link #id()} are equal. Immutable.
 */
public final class Key {
  private static final Key NONE = new Key(Row.empty(), null);

  private final Row columns;
  private final @Nullable String id;

  private Key(Row columns, @Nullable String id) {
    this.columns = columns;
    this.id = id;
  }

  /**
   * A key of these columns, in their order.
   *
   * @throws BadChangeException if one is null
   */
  public static Key of(Row columns) {
    Map<String, @Nullable Object> values = columns.toMap();
    if (values.isEmpty()) {
      return NONE;
    }
    if (values.size() == 1 && values.values().iterator().next() instanceof Long number) {
      return new Key(columns, number.toString()); // most keys
    }
    var id = new StringJoiner(":");
    values.forEach(
        (column, value) -> {
          if (value == null) {
            throw new BadChangeException("key column " + column + " is null");
          }
          String text = Values.text(value);
          id.add(values.size() == 1 ? text : text.replace("\\", "\\\\").replace(":", "\\:"));
        });
    return new Key(columns, id.toString());
  }

  /** A key of one column. */
  public static Key of(String column, Object value) {
    return of(Row.of(Map.of(column, value)));
  }

  /** A key given as plain text, with no column names. */
  public static Key ofText(String id) {
    return new Key(Row.empty(), id);
  }

  /** The key of a truncate, and of a change to a table with no key. */
  public static Key none() {
    return NONE;
  }

  /** Whether this is {@link #none()}. */
  public boolean isNone() {
    return id == null;
  }

  /** The key's columns; empty for a key given as plain text. */
  public Row columns() {
    return columns;
  }

  /**
   * The key's value as text. Several values are joined by ":", with a backslash before any ":" or
   * backslash inside one. Empty for {@link #none()}.
   */
  public String id() {
    return id == null ? "" : id;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && Objects.equals(id, key.id);
  }

  @Override
  public int hashCode() {
    return Objects.hashCode(id);
  }

  /** Names the columns only, since a key can be personal data. */
  @Override
  public String toString() {
    return "Key" + columns.columns();
  }
}
