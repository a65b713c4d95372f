package io.cdcsink.debezium.internal.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.util.Properties;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Gives a column that an ALTER TABLE calls BOOLEAN, or in MariaDB JSON, the type that the catalog
 * has for it. Its values would otherwise change their form whenever the catalog is read.
 */
public final class TypeAliases implements CustomConverter<SchemaBuilder, RelationalColumn> {
  private boolean isMariaDb;

  @Override
  public void configure(Properties properties) {
    isMariaDb = Boolean.parseBoolean(properties.getProperty("mariadb"));
  }

  @Override
  public void converterFor(RelationalColumn column, ConverterRegistration<SchemaBuilder> result) {
    if (column.typeName().matches("(?i)BOOL(EAN)?")) {
      result.register(SchemaBuilder.int16(), TypeAliases::tinyint);
    } else if (isMariaDb && column.typeName().equalsIgnoreCase("JSON")) {
      result.register(
          SchemaBuilder.string(),
          value -> value instanceof byte[] text ? new String(text, UTF_8) : value);
    }
  }

  private static @Nullable Object tinyint(@Nullable Object value) {
    if (value instanceof Boolean flag) {
      return (short) (flag ? 1 : 0);
    }
    return value instanceof Number number ? number.shortValue() : null;
  }
}
