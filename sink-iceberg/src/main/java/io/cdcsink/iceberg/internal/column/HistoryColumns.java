package io.cdcsink.iceberg.internal.column;

import io.cdcsink.change.Operation;
import io.cdcsink.failure.SetupException;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The columns that every history has beside the source's own. */
public final class HistoryColumns {
  public static final String PREFIX = "_cdc_";
  public static final String OPERATION = "_cdc_operation";
  public static final String KEY = "_cdc_key";
  public static final String VERSION = "_cdc_version";
  public static final String SEQUENCE = "_cdc_sequence";
  public static final String SOURCE_TIME = "_cdc_source_time";
  public static final String POSITION = "_cdc_position";
  public static final String COLUMNS = "_cdc_columns";

  /** What a truncate has in {@link #KEY}. */
  public static final String TRUNCATE_KEY = "";

  public static final Schema SCHEMA =
      new Schema(
          NestedField.required(1, OPERATION, Types.StringType.get()),
          NestedField.required(2, KEY, Types.StringType.get()),
          NestedField.required(3, VERSION, Types.StringType.get()),
          NestedField.required(4, SEQUENCE, Types.LongType.get()),
          NestedField.optional(5, SOURCE_TIME, Types.TimestampType.withZone()),
          NestedField.required(6, POSITION, Types.StringType.get()),
          NestedField.optional(7, COLUMNS, Types.ListType.ofRequired(8, Types.StringType.get())));

  private HistoryColumns() {}

  /** Where each row of {@code schema} has the column. */
  public static int indexIn(Schema schema, String name) {
    NestedField field = schema.asStruct().field(name);
    int index = field == null ? -1 : schema.columns().indexOf(field);
    if (index < 0) {
      throw new SetupException(
          "A history has lost its column %s. Restore the column, or drop the table to have it refilled."
              .formatted(name));
    }
    return index;
  }

  /** The place of each of the history's own columns, in the order of {@link #SCHEMA}. */
  public static int[] indexesIn(Schema schema) {
    return SCHEMA.columns().stream().mapToInt(field -> indexIn(schema, field.name())).toArray();
  }

  public static String textOf(Operation operation) {
    return operation.name().toLowerCase(Locale.ROOT);
  }

  public static Operation operationOf(String text) {
    return Operation.valueOf(text.toUpperCase(Locale.ROOT));
  }
}
