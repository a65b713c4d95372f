package io.cdcsink.iceberg.internal.column;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.iceberg.internal.column.Slot.Role;
import io.cdcsink.internal.shared.SlicedRow;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns a change's row into cells: values in Iceberg's internal form, each with its type. */
public final class Cells {
  private static final long EXACT_IN_DOUBLE = 1L << 53;

  /** Takes a cell. The value is null only for {@link Role#DECLARED}. */
  @FunctionalInterface
  public interface Visitor {
    void cell(String column, Type type, Role role, @Nullable Object value);
  }

  private io.cdcsink.change.Schema schema = io.cdcsink.change.Schema.none();
  private Map<String, Type> declared = Map.of();

  /** A delete has only its key's cells, since the rest of an old row may be made up. */
  public void forEach(Change change, Visitor visitor) {
    Row row = change.row();
    learn(row.schema());
    if (change.operation() == Operation.DELETE) {
      Visitor keyOnly =
          (column, type, role, value) -> visitor.cell(column, type, Role.DELETED_KEY, value);
      for (String column : change.key().columns().columns()) {
        Object value = row.get(column);
        if (value != null) {
          visit(column, value, keyOnly);
        }
      }
    } else if (change.operation().isUpsert()) {
      SlicedRow sliced = SlicedRow.of(row);
      if (sliced == null) {
        row.toMap().forEach((column, value) -> visit(column, value, visitor));
        return;
      }
      List<String> columns = sliced.shape().columns();
      for (int i = 0; i < columns.size(); i++) {
        visit(columns.get(i), sliced.cell(i), visitor);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // rows of one table share their schema
  private void learn(io.cdcsink.change.Schema next) {
    if (next != schema && !next.equals(schema)) {
      declared = new HashMap<>();
      next.types().forEach((column, type) -> declared.put(column, StoredTypes.of(type)));
    }
    schema = next;
  }

  private void visit(String column, @Nullable Object value, Visitor visitor) {
    Type type = declared.get(column);
    Object stored = type == null || value == null ? null : StoredValues.fit(type, value);
    if (type != null && (value == null || stored != null)) {
      visitor.cell(column, type, Role.DECLARED, stored);
    } else if (value != null) {
      visitByValue(column, type, value, visitor);
    }
  }

  /** For a value with no declared type, or one that its type cannot hold exactly. */
  private static void visitByValue(
      String column, @Nullable Type unfit, Object value, Visitor visitor) {
    if (unfit != null) {
      visitor.cell(column, unfit, Role.DECLARED, null);
    }
    boolean isUnfitNumber = unfit != null && value instanceof BigDecimal;
    Type type = isUnfitNumber ? Types.StringType.get() : StoredTypes.ofValue(value);
    Object stored = StoredValues.fit(type, value);
    if (stored != null && (unfit == null || !(value instanceof String))) {
      boolean whole =
          stored instanceof Long number
              && type.equals(Types.LongType.get())
              && number > -EXACT_IN_DOUBLE
              && number < EXACT_IN_DOUBLE;
      visitor.cell(column, type, whole ? Role.WHOLE_NUMBER : Role.VALUE, stored);
      return;
    }
    // A time with nanoseconds is stored twice: to the microsecond in its type, and whole as text.
    Type timeType = value instanceof String && unfit != null ? unfit : type;
    Object rounded = StoredValues.toMicroseconds(timeType, value);
    if (rounded != null) {
      visitor.cell(column, timeType, Role.VALUE, rounded);
    }
    visitor.cell(column, Types.StringType.get(), Role.VALUE, StoredValues.text(value));
  }
}
