package io.cdcsink.format;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Operation;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads an envelope's own fields, with errors that name the field and never its value. */
final class Fields {
  private static final int MAX_NAMES_SHOWN = 12;
  private static final int MAX_NAME_LENGTH = 40;

  private Fields() {}

  static JsonSlice required(JsonSlice object, String name) {
    JsonSlice value = object.get(name);
    if (value == null) {
      throw new BadChangeException("the record has no " + name);
    }
    return value;
  }

  static long requiredNumber(JsonSlice object, String name) {
    return number(required(object, name), name);
  }

  static long numberOrZero(JsonSlice object, String name) {
    JsonSlice value = object.get(name);
    return value == null ? 0 : number(value, name);
  }

  /** An unsigned 64-bit number, written as one or as a string of digits. */
  static long number(JsonSlice value, String name) {
    try {
      return Long.parseUnsignedLong(value.text());
    } catch (NumberFormatException e) {
      throw new BadChangeException(name + " is not a whole number from 0 to 2^64 - 1");
    }
  }

  static String textOrEmpty(JsonSlice object, String name) {
    return requireNonNullElse(object.text(name), "");
  }

  /** The time in {@code ts_us}, else in {@code ts_ms}, else null. */
  static @Nullable Instant epochTime(JsonSlice object) {
    JsonSlice micros = object.get("ts_us");
    if (micros != null) {
      return Instant.EPOCH.plus(number(micros, "ts_us"), ChronoUnit.MICROS);
    }
    JsonSlice millis = object.get("ts_ms");
    return millis == null ? null : Instant.ofEpochMilli(number(millis, "ts_ms"));
  }

  /** An operation as a letter or a word, in any case. */
  static Operation operation(JsonSlice object, String name) {
    return switch (required(object, name).text().strip().toLowerCase(Locale.ROOT)) {
      case "r", "read", "snapshot" -> Operation.SNAPSHOT;
      case "c", "i", "create", "insert" -> Operation.INSERT;
      case "u", "update" -> Operation.UPDATE;
      case "d", "delete" -> Operation.DELETE;
      case "t", "truncate" -> Operation.TRUNCATE;
      default ->
          throw new BadChangeException(
              name + " is not r, c, u, d or t (read, create, update, delete or truncate)");
    };
  }

  /** The first few field names, to say what was seen. */
  static List<String> names(JsonSlice object) {
    return IntStream.range(0, Math.min(object.size(), MAX_NAMES_SHOWN))
        .mapToObj(object::name)
        .map(name -> name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH)))
        .map(name -> name.replaceAll("\\p{Cntrl}", "?"))
        .toList();
  }
}
