package io.cdcsink.internal.decode.envelope;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads published rows with their types, which it parses again only when they change. */
final class PublishedRows {
  private static final Pattern TYPE =
      Pattern.compile("([a-z ]+)(?:\\((\\*|\\d{1,10})(?:,(-?\\d{1,10}))?\\))?(\\[])?");

  /** Kinds whose published text would not come back as the same value by the usual rules. */
  private static final Set<Kind> READ_AT_ONCE = Set.of(Kind.BITS, Kind.TIME, Kind.INTERVAL);

  private JsonSlice lastTypes = JsonSlice.EMPTY;
  private Schema schema = Schema.none();
  private boolean readAtOnce;

  /** In a schemaless row, a column with no type is still as Kafka Connect encoded it. */
  @Nullable Row read(@Nullable JsonSlice row, @Nullable JsonSlice types, boolean schemaless) {
    if (row == null) {
      return null;
    }
    learn(requireNonNullElse(types, JsonSlice.EMPTY));
    if (!readAtOnce) {
      return new JsonRow(row, schemaless ? schema.under(JsonRow.CONNECT_UNTYPED) : schema);
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>(row.toMap());
    values.replaceAll((column, value) -> withDurations(schema.types().get(column), value));
    Row decoded = Row.of(values).withTypes(schema);
    return schemaless
        ? new JsonRow(JsonSlice.EMPTY, JsonRow.CONNECT_UNTYPED).mergedOver(decoded)
        : decoded;
  }

  private void learn(JsonSlice types) {
    if (!types.isWrittenLike(lastTypes)) {
      Map<String, ColumnType> parsed = new LinkedHashMap<>();
      types.byName().forEach((column, type) -> parsed.put(column, parse(type.text())));
      schema = Schema.of(parsed);
      readAtOnce = parsed.values().stream().anyMatch(type -> READ_AT_ONCE.contains(type.kind()));
      lastTypes = JsonSlice.parse(types.toBytes());
    }
  }

  private static ColumnType parse(String text) {
    Matcher parts = TYPE.matcher(text);
    try {
      if (parts.matches()) {
        ColumnType type =
            ColumnType.of(
                ColumnType.parse(parts.group(1)).kind(),
                size(parts.group(2)),
                size(parts.group(3)));
        return parts.group(4) == null ? type : type.asArray();
      }
    } catch (IllegalArgumentException e) {
      throw new BadChangeException("a column's type is unknown to this release", e.getMessage());
    }
    throw new BadChangeException("a column's type is malformed");
  }

  private static int size(@Nullable String digits) {
    return digits == null || digits.equals("*") ? -1 : Integer.parseInt(digits);
  }

  private static @Nullable Object withDurations(@Nullable ColumnType type, @Nullable Object value) {
    if (type == null || (type.kind() != Kind.TIME && type.kind() != Kind.INTERVAL)) {
      return value;
    }
    if (value instanceof List<?> items) {
      return items.stream().map(item -> withDurations(type, item)).toList();
    }
    try {
      return value instanceof String text && text.startsWith("PT") ? Duration.parse(text) : value;
    } catch (DateTimeException sourcesOwnText) {
      return value;
    }
  }
}
