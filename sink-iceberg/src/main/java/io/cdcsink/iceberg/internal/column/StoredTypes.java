package io.cdcsink.iceberg.internal.column;

import io.cdcsink.change.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The Iceberg type for a declared type, or for a value that has none. */
final class StoredTypes {
  private static final int MOST_DIGITS = 38;
  private static final int UNSTATED_SCALE = 18;
  private static final Type ANY_DECIMAL = Types.DecimalType.of(MOST_DIGITS, UNSTATED_SCALE);

  private StoredTypes() {}

  static Type of(ColumnType type) {
    Type item =
        switch (type.kind()) {
          case BOOLEAN -> Types.BooleanType.get();
          case SMALLINT, INTEGER -> Types.IntegerType.get();
          case BIGINT -> Types.LongType.get();
          case REAL -> Types.FloatType.get();
          case DOUBLE -> Types.DoubleType.get();
          case DECIMAL -> decimal(type.precision(), type.scale());
          case UUID -> Types.UUIDType.get();
          case BYTES -> Types.BinaryType.get();
          case DATE -> Types.DateType.get();
          case TIME -> Types.TimeType.get();
          case TIMESTAMP -> Types.TimestampType.withoutZone();
          case TIMESTAMPTZ -> Types.TimestampType.withZone();
          case TEXT, JSON, BITS, TIMETZ, INTERVAL -> Types.StringType.get();
        };
    return type.isArray() ? Types.ListType.ofOptional(0, item) : item;
  }

  private static Type decimal(int precision, int scale) {
    if (precision < 0 && scale == -1) {
      return ANY_DECIMAL;
    } else if (precision > 0 && precision <= MOST_DIGITS && scale >= 0 && scale <= precision) {
      return Types.DecimalType.of(precision, scale);
    }
    return Types.DecimalType.of(MOST_DIGITS, Math.max(0, Math.min(scale, UNSTATED_SCALE)));
  }

  static Type ofValue(Object value) {
    if (value instanceof String) {
      return Types.StringType.get();
    } else if (value instanceof Long || value instanceof Integer || value instanceof Short) {
      return Types.LongType.get();
    } else if (value instanceof Boolean) {
      return Types.BooleanType.get();
    } else if (value instanceof BigInteger) {
      return Types.DecimalType.of(MOST_DIGITS, 0);
    } else if (value instanceof BigDecimal number) {
      return isDouble(number) ? Types.DoubleType.get() : ANY_DECIMAL;
    } else if (value instanceof Double || value instanceof Float) {
      return Types.DoubleType.get();
    } else if (value instanceof byte[]) {
      return Types.BinaryType.get();
    } else if (value instanceof UUID) {
      return Types.UUIDType.get();
    } else if (value instanceof LocalDate) {
      return Types.DateType.get();
    } else if (value instanceof LocalTime) {
      return Types.TimeType.get();
    } else if (value instanceof LocalDateTime) {
      return Types.TimestampType.withoutZone();
    } else if (value instanceof Instant || value instanceof OffsetDateTime) {
      return Types.TimestampType.withZone();
    }
    return Types.StringType.get();
  }

  /** Whether a double gives these digits back. The answer must not depend on the JDK. */
  private static boolean isDouble(BigDecimal number) {
    double nearest = number.doubleValue();
    return Double.isFinite(nearest)
        && number.precision() <= 17
        && new BigDecimal(nearest).round(new MathContext(number.precision())).compareTo(number)
            == 0;
  }
}
