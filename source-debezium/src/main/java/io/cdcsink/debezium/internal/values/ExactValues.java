package io.cdcsink.debezium.internal.values;

import static java.util.Objects.requireNonNull;

import io.cdcsink.debezium.internal.catalog.Captured;
import io.cdcsink.debezium.internal.catalog.Patterns;
import io.cdcsink.failure.SetupException;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.relational.Column;
import io.debezium.relational.ColumnEditor;
import io.debezium.relational.ValueConverter;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Converts the columns of one engine. Left alone, Debezium turns a value that it cannot convert
 * into null, and a value that the log lacks into null, zero or the column's default. Thread-safe.
 */
public final class ExactValues implements AutoCloseable {
  private static final String NAME = "cdcsink";
  private static final Map<String, ExactValues> RUNNING = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();
  private final Forms forms;
  private final Set<String> keyColumns = ConcurrentHashMap.newKeySet();
  private final boolean toleratesLoss;
  private volatile @Nullable SetupException loss;

  /** What Debezium makes from a class name, and so can be given only text. */
  public static final class Plugin implements CustomConverter<SchemaBuilder, RelationalColumn> {
    private @Nullable ExactValues values;

    @Override
    public void configure(Properties properties) {
      values = RUNNING.get(properties.getProperty("id"));
    }

    @Override
    public void converterFor(RelationalColumn column, ConverterRegistration<SchemaBuilder> result) {
      requireNonNull(values).register(column, result);
    }
  }

  /**
   * Adds itself to the connector's properties, after any converters of the user's.
   *
   * @param chosen the properties that the user has set
   */
  public ExactValues(Properties properties, Set<String> chosen, List<Captured> tables) {
    forms = new Forms(properties, chosen);
    tables.forEach(table -> addKey(table.name(), table.key()));
    toleratesLoss =
        !properties
            .getProperty("event.converting.failure.handling.mode", "fail")
            .equalsIgnoreCase("fail");
    properties.merge("converters", NAME, (theirs, ours) -> theirs + "," + ours);
    properties.put(NAME + ".type", Plugin.class.getName());
    properties.put(NAME + ".id", id);
    RUNNING.put(id, this);
  }

  /** Before the table's converters are made. */
  public void addKey(String table, List<String> columns) {
    columns.forEach(column -> keyColumns.add(table + "." + column));
  }

  /** Debezium only logs a converter's failure, so this is asked before its events are used. */
  public void requireNoLoss() {
    SetupException first = loss;
    if (first != null) {
      throw first;
    }
  }

  private void register(
      RelationalColumn column, CustomConverter.ConverterRegistration<SchemaBuilder> result) {
    String name = column.dataCollection() + "." + column.name();
    boolean isKey = keyColumns.contains(name);
    Form form = isKey ? forms.ofKey(nullable(column)) : forms.of(nullable(column));
    // A struct must have its field's very schema, and Debezium may add to the value's alone.
    if (form != null && !(isKey && form.schema().type() == Schema.Type.STRUCT)) {
      boolean hasDefault = column.hasDefaultValue() && column.defaultValue() != null;
      result.register(
          form.schema().optional(), new Conversion(name, column.typeName(), form, hasDefault));
    }
  }

  private static Column nullable(RelationalColumn column) {
    ColumnEditor editor =
        Column.editor()
            .name(column.name())
            .type(column.typeName(), column.typeExpression())
            .jdbcType(column.jdbcType())
            .nativeType(column.nativeType())
            .length(column.length().orElse(Column.UNSET_INT_VALUE))
            .optional(true);
    column.scale().ifPresent(editor::scale);
    return editor.create();
  }

  /** Converts one column's values. */
  private final class Conversion implements CustomConverter.Converter {
    private final String column;
    private final String type;
    private final Form form;
    private volatile boolean awaitsDefault;
    private volatile @Nullable ValueConverter converter;

    Conversion(String column, String type, Form form, boolean hasDefault) {
      this.column = column;
      this.type = type;
      this.form = form;
      awaitsDefault = hasDefault;
    }

    @Override
    public @Nullable Object convert(@Nullable Object value) {
      if (awaitsDefault) {
        // Debezium first converts the default for the schema, where it would stand in for null.
        awaitsDefault = false;
        return null;
      }
      if (value == null) {
        return null;
      }
      try {
        return requireNonNull(converter().convert(value));
      } catch (RuntimeException e) {
        if (!toleratesLoss && loss == null) {
          loss =
              new SetupException(
                  ("Debezium cannot convert a value of column %s, of type %s (%s). To copy the table"
                          + " without it, give the source properties: {column.exclude.list: '%s'}.")
                      .formatted(column, type, e.getClass().getName(), Patterns.readable(column)));
        }
        return null;
      }
    }

    /** Made at the first value, when Debezium has finished with the schema. */
    private ValueConverter converter() {
      ValueConverter known = converter;
      if (known == null) {
        Schema schema = form.schema().build();
        ValueConverter ordinary = form.converter().apply(schema);
        known =
            value ->
                UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(value)
                    ? Irregular.unchanged(schema)
                    : ordinary.convert(value);
        converter = known;
      }
      return known;
    }
  }

  @Override
  public void close() {
    RUNNING.remove(id);
    forms.close();
  }
}
