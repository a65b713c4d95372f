package io.cdcsink.internal.decode.record;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Operation;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.IsoTimes;
import io.cdcsink.internal.json.JsonSlice;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads an envelope's own fields, with errors that name the field and never its value. */
public final class Fields {
  private static final int MAX_NAMES_SHOWN = 12;
  private static final int MAX_NAME_LENGTH = 40;
  private static final Pattern EPOCH_NUMBER = Pattern.compile("\\d{1,19}(\\.\\d{1,9})?");
  private static final Instant YEAR_10000 = Instant.parse("+10000-01-01T00:00:00Z");

  private Fields() {}

  public static JsonSlice required(JsonSlice object, String name) {
    JsonSlice value = object.get(name);
    if (value == null) {
      throw new BadChangeException("the record has no " + name);
    }
    return value;
  }

  public static long requiredNumber(JsonSlice object, String name) {
    return number(required(object, name), name);
  }

  public static long numberOrZero(JsonSlice object, String name) {
    JsonSlice value = object.get(name);
    return value == null ? 0 : number(value, name);
  }

  /** An unsigned 64-bit number, written as one or as a string of digits. */
  public static long number(JsonSlice value, String name) {
    long small = value.smallNumber();
    return small >= 0 ? small : number(value.text(), name);
  }

  public static long number(String text, String name) {
    try {
      return Long.parseUnsignedLong(text);
    } catch (NumberFormatException e) {
      throw new BadChangeException(name + " is not a whole number from 0 to 2^64 - 1");
    }
  }

  public static String textOrEmpty(JsonSlice object, String name) {
    return requireNonNullElse(object.text(name), "");
  }

  /** The time in {@code ts_us}, else in {@code ts_ms}, else null. */
  public static @Nullable Instant epochTime(JsonSlice object) {
    long number = object.smallNumber("ts_us");
    if (number >= 0 || object.kindOf("ts_us") != 'n') {
      number = number >= 0 ? number : requiredNumber(object, "ts_us");
      return Instant.ofEpochSecond(number / 1_000_000, number % 1_000_000 * 1_000);
    }
    JsonSlice millis = object.get("ts_ms");
    return millis == null ? null : Instant.ofEpochMilli(number(millis, "ts_ms"));
  }

  /** A time as ISO-8601 text (UTC if it names no zone) or as a number since 1970. */
  public static Instant time(JsonSlice object, String name) {
    String text = required(object, name).text();
    Instant time = EPOCH_NUMBER.matcher(text).matches() ? sinceEpoch(text) : IsoTimes.instant(text);
    if (time == null || time.isBefore(Instant.EPOCH) || !time.isBefore(YEAR_10000)) {
      throw new BadChangeException(
          name + " is not a time from 1970 to 9999, in ISO-8601 or as a number");
    }
    return time;
  }

  /** From 1973 to 5138, a number's length tells seconds, millis, micros and nanos apart. */
  private static Instant sinceEpoch(String text) {
    var number = new BigDecimal(text);
    int digits = number.precision() - number.scale();
    BigDecimal seconds =
        number.movePointLeft(digits <= 11 ? 0 : digits <= 14 ? 3 : digits <= 17 ? 6 : 9);
    return Instant.ofEpochSecond(
        seconds.longValue(), seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
  }

  /** The number in a name such as "binlog.000042", which as text would sort wrongly past 999999. */
  public static long binlogNumber(String file, String name) {
    return number(file.substring(file.lastIndexOf('.') + 1), "the number of the binlog in " + name);
  }

  public static boolean isTrue(JsonSlice object, String name) {
    return Boolean.parseBoolean(object.text(name));
  }

  public static boolean isObject(JsonSlice object, String name) {
    return object.kindOf(name) == '{';
  }

  /** A member that is an object; null if it is null or absent. */
  public static @Nullable JsonSlice object(JsonSlice object, String name) {
    JsonSlice value = object.get(name);
    if (value != null && !value.isObject()) {
      throw new BadChangeException(name + " is not a JSON object");
    }
    return value;
  }

  /** The items of a member that is an array; none if it is null or absent. */
  public static List<JsonSlice> array(JsonSlice object, String name) {
    JsonSlice value = object.get(name);
    if (value != null && !value.isArray()) {
      throw new BadChangeException(name + " is not a JSON array");
    }
    return value == null ? List.of() : value.values();
  }

  /** A keyword, in lower case. */
  public static String word(JsonSlice object, String name) {
    return required(object, name).text().strip().toLowerCase(Locale.ROOT);
  }

  /** An operation as a letter or a word, in any case. */
  public static Operation operation(JsonSlice object, String name) {
    return operationIn(required(object, name), name);
  }

  /** The same, for the value of the field of that name. */
  public static Operation operationIn(JsonSlice value, String name) {
    boolean oneLetter = value.isString() && value.length() == 3;
    return switch (oneLetter
        ? Character.toLowerCase(value.firstCharacter())
        : letterOf(value.text().strip().toLowerCase(Locale.ROOT))) {
      case 'r' -> Operation.SNAPSHOT;
      case 'c', 'i' -> Operation.INSERT;
      case 'u' -> Operation.UPDATE;
      case 'd' -> Operation.DELETE;
      case 't' -> Operation.TRUNCATE;
      default ->
          throw new BadChangeException(
              name + " is not r, c, u, d or t (read, create, update, delete or truncate)");
    };
  }

  private static int letterOf(String operation) {
    return switch (operation) {
      case "snapshot" -> 'r';
      case "read", "create", "insert", "update", "delete", "truncate" -> operation.charAt(0);
      default -> operation.length() == 1 ? operation.charAt(0) : 0;
    };
  }

  /** The first few field names, to say what was seen. */
  public static List<String> names(JsonSlice object) {
    return IntStream.range(0, Math.min(object.size(), MAX_NAMES_SHOWN))
        .mapToObj(object::name)
        .map(name -> name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH)))
        .map(name -> name.replaceAll("\\p{Cntrl}", "?"))
        .toList();
  }
}
