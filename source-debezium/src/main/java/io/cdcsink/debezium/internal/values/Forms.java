package io.cdcsink.debezium.internal.values;

import static java.util.Objects.requireNonNull;

import io.debezium.DebeziumException;
import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PgOid;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.data.SpecialValueDecimal;
import io.debezium.relational.Column;
import io.debezium.relational.ColumnEditor;
import io.debezium.relational.ValueConverter;
import io.debezium.time.StructuredDuration;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Properties;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.util.PGInterval;

/** Chooses each type's form: Debezium's own, unless that would lose something. Thread-safe. */
final class Forms implements AutoCloseable {
  private static final String UNKNOWN_TYPES = "include.unknown.datatypes";

  /** Arrays by the catalog, but not spelled as arrays. */
  private static final Set<String> SPACED_LISTS = Set.of("int2vector", "oidvector");

  private final Properties properties = new Properties();
  private final Set<String> chosen;
  private @Nullable Debezium debezium;

  /** The connector does not share its own. */
  private record Debezium(
      PostgresConnection connection, TypeRegistry types, PostgresValueConverter values) {}

  /**
   * {@code chosen} names the properties that the user has set, which are left to have their way.
   */
  Forms(Properties connector, Set<String> chosen) {
    this.chosen = chosen;
    properties.putAll(connector);
    if (!chosen.contains(UNKNOWN_TYPES)) {
      properties.remove(UNKNOWN_TYPES);
    }
  }

  /** Null if the user has asked to leave the column out. */
  @Nullable Form of(Column column) {
    PostgresType type = debezium().types.get(column.nativeType());
    if (SPACED_LISTS.contains(type.getName())) {
      return unknown();
    }
    return type.isArrayType() ? array(column, type) : scalar(column);
  }

  /** The ids of documents and keys are made of Debezium's form, so that has to stay. */
  @Nullable Form ofKey(Column column) {
    Form own = debeziums(column);
    return own == null ? of(column) : own;
  }

  private @Nullable Form scalar(Column column) {
    Form own = debeziums(column);
    if (own == null) {
      return unknown();
    }
    return switch (column.nativeType()) {
      case PgOid.NUMERIC -> amended(own, Forms::notFinite);
      // Its bytes cannot show the leading zeros.
      case PgOid.VARBIT -> column.length() == 1 ? own : Form.text();
      case PgOid.TIMETZ ->
          own.schema().type() == Schema.Type.STRING ? amended(own, Forms::zoned) : own;
      case PgOid.INTERVAL ->
          chosen.contains("interval.handling.mode")
              ? own
              : new Form(
                  StructuredDuration.builder(),
                  schema -> value -> interval(schema, (PGInterval) value));
      default -> own;
    };
  }

  private @Nullable Form unknown() {
    return chosen.contains(UNKNOWN_TYPES) ? null : Form.text();
  }

  private @Nullable Form debeziums(Column column) {
    PostgresValueConverter values = debezium().values;
    SchemaBuilder schema = values.schemaBuilder(column);
    return schema == null
        ? null
        : new Form(schema, built -> values.converter(column, new Field(column.name(), 0, built)));
  }

  /** The amendment gives null for the values that the form gets right. */
  private static Form amended(Form form, BiFunction<Schema, Object, @Nullable Object> amendment) {
    return new Form(
        form.schema(),
        schema -> {
          ValueConverter ordinary = form.converter().apply(schema);
          return value -> {
            Object amended = amendment.apply(schema, value);
            return amended == null ? ordinary.convert(value) : amended;
          };
        });
  }

  private static @Nullable Object notFinite(Schema schema, Object value) {
    return !schema.type().equals(Schema.Type.STRING)
            && !schema.type().equals(Schema.Type.FLOAT64)
            && value instanceof SpecialValueDecimal decimal
            && decimal.getDecimalValue().isEmpty()
        ? Irregular.of(schema, String.valueOf(decimal.toDouble()))
        : null;
  }

  /** Debezium would give the same moment in UTC, which is another value of the type. */
  private static @Nullable Object zoned(Schema schema, Object value) {
    if (!(value instanceof String text) || text.endsWith("+00")) {
      return null;
    }
    return text.charAt(text.length() - 3) == ':' ? text : text + ":00";
  }

  /** With its months apart, where Debezium would take each for an average number of seconds. */
  private static Struct interval(Schema schema, PGInterval interval) {
    BigDecimal seconds = BigDecimal.valueOf(interval.getSeconds());
    return StructuredDuration.from(
        schema,
        interval.getYears(),
        interval.getMonths(),
        interval.getDays(),
        interval.getHours(),
        interval.getMinutes(),
        seconds.longValue(),
        seconds.remainder(BigDecimal.ONE).movePointRight(9).intValue());
  }

  private @Nullable Form array(Column column, PostgresType type) {
    PostgresType item = type.getElementType();
    PostgresType root = item.getRootType();
    ColumnEditor element = column.edit().nativeType(root.getOid()).jdbcType(root.getJdbcId());
    PostgresType readAs = type;
    if (!item.isRootType() && !root.isArrayType()) {
      element.length(item.getDefaultLength()).scale(item.getDefaultScale());
      readAs = debezium().types.get("_" + root.getName());
    }
    boolean known =
        readAs.isArrayType()
            && !root.isArrayType()
            && (root.getOid() == PgOid.MONEY
                || debeziums(column.edit().nativeType(readAs.getOid()).create()) != null);
    Form form = known ? scalar(element.type(root.getName()).create()) : unknown();
    return form == null
        ? null
        : ArrayForm.of(
            form, known ? root.getOid() : 0, (known ? readAs : type).getOid(), this::jdbc);
  }

  private BaseConnection jdbc() {
    try {
      return debezium().connection.connection().unwrap(BaseConnection.class);
    } catch (SQLException e) {
      throw new DebeziumException(e);
    }
  }

  private synchronized Debezium debezium() {
    if (debezium == null) {
      var config = new PostgresConnectorConfig(Configuration.from(properties));
      var connection = new PostgresConnection(config.getJdbcConfig(), "cdcsink types");
      try {
        var types = new TypeRegistry(connection);
        debezium =
            new Debezium(
                connection,
                types,
                PostgresValueConverter.of(config, connection.getDatabaseCharset(), types));
      } finally {
        if (debezium == null) {
          connection.close();
        }
      }
    }
    return requireNonNull(debezium);
  }

  @Override
  public synchronized void close() {
    if (debezium != null) {
      debezium.connection.close();
    }
  }
}
