package io.cdcsink.postgres.internal.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes a row's values as the text that PostgreSQL reads for their columns' types. A value that
 * the server would round or cut without a word is refused.
 */
final class Cells {
  private static final int MAX_PLAIN_SCALE = 1000;
  private static final int MAX_NAME_BYTES = 63;
  private static final int UUID_BYTES = 16;

  private Cells() {}

  /**
   * The text of a decoded value.
   *
   * @throws BadChangeException if the column cannot hold it
   */
  static @Nullable String text(Column column, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    String text;
    if (!column.isArray()) {
      text = scalar(column, value);
    } else if (value instanceof List<?> items) {
      text = array(column, items);
    } else {
      text = value instanceof byte[] literal ? utf8(column, literal) : plain(value);
    }
    if (column.scalar().equals("money")) {
      text = NumberCells.withoutDollars(text);
    }
    if (text.indexOf(0) >= 0) {
      throw new BadChangeException(
          "column " + column.name() + " holds a NUL character, which PostgreSQL cannot store");
    }
    return text;
  }

  private static String array(Column column, List<?> items) {
    var out = new StringJoiner(column.delimiter(), "{", "}");
    for (Object item : items) {
      out.add(
          item instanceof List<?> inner && !StructCells.isVector(column)
              ? array(column, inner)
              : Sql.element(item == null ? null : scalar(column, item)));
    }
    return out.toString();
  }

  private static String scalar(Column column, Object sent) {
    Object value = sent instanceof byte[] bytes ? fromBytes(column, bytes) : sent;
    return switch (column.kind()) {
      case JSON -> Json.of(value).text();
      case BOOLEAN -> flag(column, value);
      case UUID -> uuid(value);
      case BITS -> bits(column, value);
      case SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE -> NumberCells.text(column, value);
      case DATE, TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL -> TimeCells.text(column, value);
      case BYTES -> plain(value);
      case TEXT -> requireUntruncated(column, StructCells.text(column, value));
    };
  }

  /** With include.unknown.datatypes, Debezium sends the bytes of a value's text. */
  private static Object fromBytes(Column column, byte[] bytes) {
    if (column.kind() == Kind.BYTES) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    }
    if (column.kind() == Kind.UUID && bytes.length == UUID_BYTES) {
      return HexFormat.of().formatHex(bytes);
    }
    boolean holdsBase64 =
        column.type() != null && (column.kind() == Kind.TEXT || column.kind() == Kind.JSON);
    return holdsBase64 ? bytes : utf8(column, bytes);
  }

  private static String utf8(Column column, byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw column.refusal("cannot hold these bytes. Make it bytea, or convert them in a mapping");
    }
  }

  private static String flag(Column column, Object value) {
    String text = plain(value);
    if (value instanceof Number && !text.equals("0") && !text.equals("1")) {
      throw column.refusal(
          "cannot hold a number other than 0 and 1. Make it smallint, or convert the value in a mapping");
    }
    return text;
  }

  /** Sixteen bytes in base64 look like no other spelling of a uuid. */
  private static String uuid(Object value) {
    String text = plain(value);
    return text.length() == 24 && text.endsWith("==") && Encodings.isBase64(text)
        ? HexFormat.of().formatHex(Base64.getDecoder().decode(text))
        : text;
  }

  /** Maxwell sends bits as the number that they spell. */
  private static String bits(Column column, Object value) {
    if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    }
    if (value instanceof Long || value instanceof Integer || value instanceof BigInteger) {
      String digits = new BigInteger(value.toString()).toString(2);
      return "0".repeat(Math.max(0, column.size() - digits.length())) + digits;
    }
    return plain(value);
  }

  /** The server cuts a varchar's trailing spaces, and a name or a "char" anywhere. */
  private static String requireUntruncated(Column column, String text) {
    boolean fits =
        switch (column.scalar()) {
          case "varchar" ->
              column.size() < 0
                  || text.length() <= column.size()
                  || text.codePointCount(0, text.length()) <= column.size();
          case "name" -> text.getBytes(UTF_8).length <= MAX_NAME_BYTES;
          case "char" -> text.getBytes(UTF_8).length <= 1 || text.matches("\\\\[0-7]{3}");
          default -> true;
        };
    if (!fits) {
      throw column.refusal("would cut a value that is too long. Widen it");
    }
    return text;
  }

  static String plain(Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof BigDecimal number) {
      return Math.abs(number.scale()) <= MAX_PLAIN_SCALE
          ? number.toPlainString()
          : number.toString();
    }
    if (value instanceof Number
        || value instanceof Boolean
        || value instanceof LocalDate
        || value instanceof LocalDateTime
        || value instanceof LocalTime) {
      return value.toString();
    }
    return requireNonNull(Row.of(Map.of("value", value)).text("value"));
  }
}
