package io.cdcsink.internal.decode.envelope;

import io.cdcsink.change.Row;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One row of a CDC log table: the base table's columns, among others that start with {@code cdc$}.
 */
final class ScyllaLogRow {
  private static final String LOG = "cdc$";
  private static final String DELETED = "cdc$deleted_";
  private static final String DELETED_ELEMENTS = "cdc$deleted_elements_";
  private static final Pattern TIMEUUID =
      Pattern.compile(
          "\\p{XDigit}{8}-\\p{XDigit}{4}-1\\p{XDigit}{3}-\\p{XDigit}{4}-\\p{XDigit}{12}");
  // A timeuuid counts tenths of a microsecond from 1582.
  private static final long TICKS_AT_1970 = 0x01b21dd213814000L;
  private static final long TICKS_PER_SECOND = 10_000_000;
  // Timeuuids of one time sort by their other bytes, read as signed.
  private static final long SIGN_BITS = 0x8080808080808080L;

  private final JsonRow row;
  private final Map<String, JsonSlice> members;

  ScyllaLogRow(JsonRow row) {
    this.row = row;
    this.members = row.json().byName();
  }

  Version version() {
    UUID time = timeuuid();
    return Version.of(
        "cdc-log",
        time.timestamp(),
        time.getLeastSignificantBits() ^ SIGN_BITS,
        Fields.numberOrZero(row.json(), "cdc$batch_seq_no"));
  }

  Instant time() {
    long ticks = timeuuid().timestamp() - TICKS_AT_1970;
    return Instant.ofEpochSecond(ticks / TICKS_PER_SECOND, ticks % TICKS_PER_SECOND * 100);
  }

  private UUID timeuuid() {
    String text = Fields.required(row.json(), "cdc$time").text();
    if (!TIMEUUID.matcher(text).matches()) {
      throw new BadChangeException("cdc$time is not a timeuuid");
    }
    return UUID.fromString(text);
  }

  Row logColumns() {
    return row.keeping((name, value) -> name.startsWith(LOG));
  }

  /** The base table's columns. */
  Row all() {
    return rowOf(columns());
  }

  /** The key, and the columns that are set or cleared. */
  Row touched() {
    return rowOf(columns().filter(this::isTouched));
  }

  /** False where nulls are left out of the JSON, since then an untouched column does not show. */
  boolean touchesEveryColumn() {
    return keepsNulls() && columns().allMatch(this::isTouched);
  }

  /** Whether no key column can be null, unlike in a partition delete. */
  boolean showsWholeKey() {
    return keepsNulls() && keyColumns().noneMatch(column -> valueOf(column).isNull());
  }

  boolean isOfSameWriteAndRow(ScyllaLogRow later) {
    // Where nulls are left out, keys look like other columns, and only neighbours can be paired.
    boolean sameRow =
        keepsNulls()
            ? keyColumns()
                .allMatch(column -> valueOf(column).text().equals(later.valueOf(column).text()))
            : Fields.numberOrZero(row.json(), "cdc$batch_seq_no") == 0
                && Fields.numberOrZero(later.row.json(), "cdc$batch_seq_no") == 1;
    return sameRow && valueOf("cdc$time").text().equals(later.valueOf("cdc$time").text());
  }

  /** A non-frozen collection that gains or loses elements without being replaced, or null. */
  @Nullable String collectionChangedInPart() {
    return columns()
        .filter(column -> members.containsKey(DELETED_ELEMENTS + column) && !isCleared(column))
        .filter(column -> !valueOf(column).isNull() || !valueOf(DELETED_ELEMENTS + column).isNull())
        .findFirst()
        .orElse(null);
  }

  private Stream<String> columns() {
    return members.keySet().stream()
        .map(
            name ->
                name.startsWith(DELETED_ELEMENTS)
                    ? name.substring(DELETED_ELEMENTS.length())
                    : name)
        .map(name -> name.startsWith(DELETED) ? name.substring(DELETED.length()) : name)
        .filter(name -> !name.startsWith(LOG))
        .distinct();
  }

  /** Only a key column has no deletion column beside it. */
  private Stream<String> keyColumns() {
    return columns().filter(column -> !members.containsKey(DELETED + column));
  }

  private boolean keepsNulls() {
    return members.entrySet().stream()
        .anyMatch(member -> member.getKey().startsWith(DELETED) && member.getValue().isNull());
  }

  private boolean isTouched(String column) {
    return !valueOf(column).isNull() || isCleared(column);
  }

  private boolean isCleared(String column) {
    return Boolean.parseBoolean(valueOf(DELETED + column).text());
  }

  private JsonSlice valueOf(String column) {
    return members.getOrDefault(column, JsonSlice.NULL);
  }

  private Row rowOf(Stream<String> columns) {
    Map<String, JsonSlice> values = new LinkedHashMap<>();
    columns.forEach(column -> values.put(column, valueOf(column)));
    return new JsonRow(JsonSlice.object(values), row.schema());
  }
}
