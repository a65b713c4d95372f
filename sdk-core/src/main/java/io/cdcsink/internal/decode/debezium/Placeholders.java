package io.cdcsink.internal.decode.debezium;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Debezium sends a placeholder for a large (TOAST) column that an update left alone. It means "keep
 * what you have", so the column is taken out and the change becomes partial.
 */
final class Placeholders {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(US_ASCII);
  private static final List<Object> VALUES =
      List.of(
          TEXT,
          Base64.getEncoder().encodeToString(BYTES),
          HexFormat.of().formatHex(BYTES),
          "{\"" + TEXT + "\":\"" + TEXT + "\"}",
          Map.of(TEXT, TEXT),
          List.of(TEXT),
          List.of(Base64.getEncoder().encodeToString(BYTES)),
          List.of(UUID.nameUUIDFromBytes(BYTES).toString()),
          TEXT.chars().mapToObj(Long::valueOf).toList());

  private static final int MAX_LENGTH = 1000;

  private Placeholders() {}

  /** Gives the change its rows, less any placeholders. */
  static Change.Builder addRows(
      Change.Builder change,
      Operation operation,
      @Nullable JsonRow before,
      @Nullable JsonRow after) {
    change.before(before == null ? null : strip(before));
    // A snapshot reads whole rows, so there the text is the column's real value.
    if (after == null || operation == Operation.SNAPSHOT) {
      return change.after(after, Set.of());
    }
    JsonRow known = strip(after);
    boolean partial = known.json().size() < after.json().size();
    return change.after(known, partial ? placeholderColumns(after.json()) : Set.of());
  }

  private static Set<String> placeholderColumns(JsonSlice row) {
    return IntStream.range(0, row.size())
        .filter(i -> isPlaceholder(row.value(i)))
        .mapToObj(row::name)
        .collect(toSet());
  }

  /** The row without its placeholders. */
  private static JsonRow strip(JsonRow row) {
    JsonSlice json = row.json();
    for (int i = 0; i < json.size(); i++) {
      if (json.valueEnd(i) - json.valueStart(i) >= TEXT.length() && isPlaceholder(json.value(i))) {
        return row.keeping((name, value) -> !isPlaceholder(value));
      }
    }
    return row;
  }

  private static boolean isPlaceholder(JsonSlice value) {
    if (value.length() < TEXT.length() || value.length() > MAX_LENGTH) {
      return false;
    }
    // Most long strings are ruled out here, without being decoded.
    return (!value.isString() || mayBePlaceholder(value)) && VALUES.contains(value.toJava());
  }

  /**
   * Looks at two characters, since one text in ten may start with the 5 of the hexadecimal form.
   */
  private static boolean mayBePlaceholder(JsonSlice text) {
    int second = text.bytes()[text.start() + 2];
    return switch (text.firstCharacter()) {
      case '_', 'X', '{' -> true;
      case '5' -> second == 'f' || second == '\\';
      default -> false;
    };
  }
}
