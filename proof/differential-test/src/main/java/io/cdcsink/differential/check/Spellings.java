package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.differential.schema.Kind;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;

/** Gives a value one spelling, from SQL's text and from the JSON that the manual promises. */
final class Spellings {
  static final Set<String> NOT_FINITE =
      Set.of("NaN", "Infinity", "-Infinity", "infinity", "-infinity");

  private Spellings() {}

  static String ofSql(Kind kind, String text) {
    if (NOT_FINITE.contains(text)) {
      return text;
    }
    return switch (kind) {
      case TEXT, BYTES, BITS, SHAPE -> text;
      case BOOLEAN -> String.valueOf(text.equals("t"));
      // MariaDB's tinyint(1) is a boolean in the copy.
      case INTEGER -> text.replace('t', '1').replace('f', '0');
      case DECIMAL ->
          new BigDecimal(text.replaceAll("[$,]", "")).stripTrailingZeros().toPlainString();
      case REAL -> String.valueOf(Float.parseFloat(text));
      case DOUBLE -> String.valueOf(Double.parseDouble(text));
      case JSON -> Json.write(Json.parse(text));
      case HSTORE -> Json.write(Literals.hstore(text));
      case DATE, TIMESTAMP, TIMESTAMPTZ -> Times.moment(kind, Times.asIso(text));
      case TIME, INTERVAL -> Times.span(text);
      case TIMETZ -> Times.timeWithZone(text);
    };
  }

  /** Throws if the JSON has the wrong form for the kind. */
  static String ofJson(Kind kind, JsonNode value) {
    if (kind != Kind.JSON && value.isTextual() && NOT_FINITE.contains(value.asText())) {
      return value.asText();
    }
    return switch (kind) {
      case BOOLEAN -> text(value, value.isBoolean());
      case INTEGER -> text(value, value.isIntegralNumber());
      case DECIMAL, REAL, DOUBLE -> ofSql(kind, text(value, value.isNumber()));
      case JSON, HSTORE -> Json.write(value);
      case BYTES -> "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(string(value)));
      // A single bit is a boolean.
      case BITS -> value.isBoolean() ? String.valueOf(value.asInt()) : string(value);
      case DATE, TIMESTAMP, TIMESTAMPTZ -> Times.moment(kind, string(value));
      case TEXT, TIME, INTERVAL, TIMETZ -> ofSql(kind, string(value));
      case SHAPE -> Shapes.coordinates(value);
    };
  }

  private static String string(JsonNode value) {
    return text(value, value.isTextual());
  }

  private static String text(JsonNode value, boolean hasRightForm) {
    if (!hasRightForm) {
      throw new IllegalArgumentException("Unexpected " + value.getNodeType());
    }
    return value.asText();
  }
}
