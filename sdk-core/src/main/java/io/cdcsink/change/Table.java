package io.cdcsink.change;

import io.cdcsink.failure.BadChangeException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source table. A part that the stream does not give is empty.
 *
 * @param origin the producer's name for the server, such as Debezium's topic prefix
 */
public record Table(String origin, String database, String schema, String name) {

  /** Throws {@link BadChangeException} if the name is empty. */
  public Table {
    if (name.isEmpty()) {
      throw new BadChangeException("the table's name is empty");
    }
  }

  /** A table known by its name alone. */
  public static Table named(String name) {
    return new Table("", "", "", name);
  }

  /** The names that settings may call this table by, the most specific first. */
  public List<String> names() {
    return Stream.of(toString(), join(database, schema, name), join(schema, name), name)
        .distinct()
        .toList();
  }

  /** Whether {@code text} is one of {@link #names()}, such as "orders" or "public.orders". */
  public boolean isCalled(String text) {
    return text.equals(name) || (text.endsWith(name) && names().contains(text));
  }

  /** The setting under the most specific of {@link #names()}, or null. */
  public <T> @Nullable T findIn(Map<String, T> settings) {
    return names().stream().map(settings::get).filter(Objects::nonNull).findFirst().orElse(null);
  }

  // Written out, since each change is compared, and a record's own methods are slow to compile.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Table that
            && name.equals(that.name)
            && schema.equals(that.schema)
            && database.equals(that.database)
            && origin.equals(that.origin));
  }

  @Override
  public int hashCode() {
    return ((origin.hashCode() * 31 + database.hashCode()) * 31 + schema.hashCode()) * 31
        + name.hashCode();
  }

  /** The parts that are known, joined by dots. */
  @Override
  public String toString() {
    return join(origin, database, schema, name);
  }

  private static String join(String... parts) {
    var joined = new StringJoiner(".");
    for (String part : parts) {
      if (!part.isEmpty()) {
        joined.add(part);
      }
    }
    return joined.toString();
  }
}
