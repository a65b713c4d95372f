package io.cdcsink.change;

import io.cdcsink.change.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Decodes the forms in which Kafka Connect and Debezium write values that JSON lacks. */
final class EncodedValues {
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d*)?([eE][-+]?\\d+)?");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");
  private static final Set<String> NOT_FINITE = Set.of("nan", "infinity", "-infinity");
  private static final int MAX_DECIMAL_LENGTH = 10_000;
  private static final int MAX_SCALE = 1000;
  private static final int SCALE_MODULUS = 2048;

  private EncodedValues() {}

  static Object decode(ColumnType type, Object value, boolean base64Decimals) {
    if (type.isArray() && value instanceof List<?> items) {
      var item = new ColumnType(type.kind(), type.precision(), type.scale(), false);
      return items.stream()
          .map(
              v ->
                  v == null
                      ? null
                      : decode(
                          v instanceof List && type.kind() != Kind.JSON ? type : item,
                          v,
                          base64Decimals))
          .toList();
    }
    return switch (type.kind()) {
      case JSON -> value instanceof String text ? Json.parse(text) : Json.of(value);
      case DECIMAL -> decimal(type, value, base64Decimals);
      case BYTES -> value instanceof byte[] ? value : Base64.getDecoder().decode(text(value));
      case BITS -> bits(type, value, base64Decimals);
      default -> EncodedTimes.decode(type, value);
    };
  }

  private static Object bits(ColumnType type, Object value, boolean base64) {
    // Debezium sends a single bit as a boolean.
    if (value instanceof Bits || value instanceof Boolean) {
      return value;
    }
    Bits spelledOut = base64 ? null : Bits.ofDigits(text(value));
    return spelledOut != null
        ? spelledOut
        : new Bits(Base64.getDecoder().decode(text(value)), type.precision());
  }

  private static String text(Object value) {
    if (value instanceof String text) {
      return text;
    }
    throw new IllegalArgumentException("expected text");
  }

  private static Object decimal(ColumnType type, Object value, boolean base64Decimals) {
    if (value instanceof Map<?, ?> struct
        && struct.get("scale") instanceof Number scale
        && struct.get("value") instanceof String unscaled) {
      return fromBase64(unscaled, Integer.parseInt(scale.toString()));
    }
    if (value instanceof Number number) {
      return number instanceof BigDecimal ? number : new BigDecimal(number.toString());
    }
    if (!(value instanceof String text) || text.length() > MAX_DECIMAL_LENGTH) {
      throw new IllegalArgumentException("expected a number, or text of a decimal's size");
    }
    if (NOT_FINITE.contains(text.toLowerCase(Locale.ROOT))) {
      return text;
    }
    boolean scaleKnown = type.precision() >= 0 || type.scale() >= 0;
    boolean base64 = text.length() % 4 == 0 && BASE64.matcher(text).matches();
    if (!(base64 && base64Decimals && scaleKnown) && NUMBER.matcher(text).matches()) {
      return new BigDecimal(text);
    }
    if (!scaleKnown) {
      throw new IllegalArgumentException("base64 needs a scale: declare it, as in decimal(12,2)");
    }
    if (!base64) {
      throw new IllegalArgumentException("the text is neither a number nor base64");
    }
    return fromBase64(text, type.scale());
  }

  private static BigDecimal fromBase64(String unscaled, int scale) {
    if (unscaled.length() > MAX_DECIMAL_LENGTH) {
      throw new IllegalArgumentException("too many digits");
    }
    var digits = new BigInteger(Base64.getDecoder().decode(unscaled));
    // Debezium reads PostgreSQL's 11-bit scale as unsigned, so numeric(5,-2) is sent at scale 2046.
    int sent = scale < 0 && digits.bitLength() > MAX_SCALE * 3 ? scale + SCALE_MODULUS : scale;
    var number = new BigDecimal(digits, sent);
    boolean hasNegativeScale = sent >= SCALE_MODULUS - MAX_SCALE && sent < SCALE_MODULUS;
    return hasNegativeScale && number.stripTrailingZeros().scale() <= 0
        ? new BigDecimal(number.toBigInteger())
        : number;
  }
}
