package io.cdcsink.postgres.internal.value;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.postgres.internal.catalog.Column;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Writes values for columns of integers, decimals and floats, and refuses one that would round. */
final class NumberCells {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d{1,6})?");

  private static final Pattern DOLLARS =
      Pattern.compile("\\$(\\d{1,3}(?:,\\d{3})*+\\.\\d\\d)(?!\\d)");

  // Every decimal of this many digits comes back from the type as it went in.
  private static final int REAL_DIGITS = 6;
  private static final int DOUBLE_DIGITS = 15;

  private NumberCells() {}

  static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  /** PostgreSQL's own text for money, or for an array of it, in its default locale. */
  static String withoutDollars(String text) {
    return DOLLARS.matcher(text).replaceAll(amount -> amount.group(1).replace(",", ""));
  }

  static String text(Column column, Object value) {
    if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    }
    String text = Cells.plain(value);
    boolean integers =
        column.kind() != Kind.DECIMAL && column.kind() != Kind.REAL && column.kind() != Kind.DOUBLE;
    if (integers && value instanceof Long) {
      return text;
    }
    if (!(value instanceof BigDecimal) && !isNumber(text.strip())) {
      return text; // NaN and the infinities, or what the server will refuse
    }
    BigDecimal number = value instanceof BigDecimal exact ? exact : new BigDecimal(text.strip());
    if (!fits(column, number)) {
      throw column.refusal("would round the value. Widen it, or round in a mapping");
    }
    return integers ? Cells.plain(number.stripTrailingZeros()) : text;
  }

  private static boolean fits(Column column, BigDecimal number) {
    ColumnType type = requireNonNull(column.type());
    return switch (type.kind()) {
      case DECIMAL -> type.precision() < 0 || hasScale(number, type.scale());
      case REAL ->
          number.precision() <= REAL_DIGITS
              || isSpellingOf(number, number.floatValue(), Float.toString(number.floatValue()));
      case DOUBLE ->
          number.precision() <= DOUBLE_DIGITS
              || isSpellingOf(number, number.doubleValue(), Double.toString(number.doubleValue()));
      default -> hasScale(number, 0);
    };
  }

  private static boolean hasScale(BigDecimal number, int scale) {
    return number.scale() <= scale
        || number.signum() == 0
        || number.stripTrailingZeros().scale() <= scale;
  }

  /** Producers print a float in different numbers of digits, and some widen it to a double. */
  private static boolean isSpellingOf(BigDecimal number, double stored, String printed) {
    if (Double.isInfinite(stored)) {
      return true; // the server refuses it as out of range
    }
    if (new BigDecimal(printed).compareTo(number) == 0) {
      return true;
    }
    BigDecimal error = new BigDecimal(stored).subtract(number).abs();
    return error.add(error).compareTo(number.stripTrailingZeros().ulp()) <= 0
        || BigDecimal.valueOf(stored).compareTo(number) == 0;
  }
}
