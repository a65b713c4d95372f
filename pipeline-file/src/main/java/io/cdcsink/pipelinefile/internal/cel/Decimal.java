package io.cdcsink.pipelinefile.internal.cel;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** An exact number. It is no {@link Number}, since CEL compares those only as longs or doubles. */
record Decimal(BigDecimal value) {
  // As many digits as a record's number may have. With no bound, 1e999999999 + 1 fills the heap.
  private static final MathContext EXACT = new MathContext(1000);

  /** Converts a number, or a number's text. */
  static Decimal of(Object number) {
    return number instanceof Decimal decimal
        ? decimal
        : new Decimal(new BigDecimal(number.toString()));
  }

  Decimal plus(Decimal other) {
    return new Decimal(value.add(other.value, EXACT));
  }

  Decimal minus(Decimal other) {
    return new Decimal(value.subtract(other.value, EXACT));
  }

  Decimal times(Decimal other) {
    return new Decimal(value.multiply(other.value, EXACT));
  }

  Decimal dividedBy(Decimal other) {
    BigDecimal quotient = value.divide(other.value, MathContext.DECIMAL128);
    return new Decimal(quotient.add(BigDecimal.ZERO, EXACT)); // 200, not 2E+2
  }

  Decimal negated() {
    return new Decimal(value.negate());
  }

  Decimal rounded(long digits) {
    return new Decimal(withinBounds().setScale(boundedScale(digits), RoundingMode.HALF_UP));
  }

  long truncated() {
    return withinBounds().toBigInteger().longValueExact();
  }

  int compareTo(Decimal other) {
    return value.compareTo(other.value);
  }

  @Override
  public String toString() {
    return withinBounds().toPlainString();
  }

  private BigDecimal withinBounds() {
    boundedScale(value.scale());
    return value;
  }

  private static int boundedScale(long scale) {
    if (scale < -2L * EXACT.getPrecision() || scale > 2L * EXACT.getPrecision()) {
      throw new ArithmeticException("The number has too many digits to write out");
    }
    return (int) scale;
  }
}
