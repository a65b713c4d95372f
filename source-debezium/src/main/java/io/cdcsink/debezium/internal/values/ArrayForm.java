package io.cdcsink.debezium.internal.values;

import static java.util.Objects.requireNonNull;

import io.debezium.DebeziumException;
import io.debezium.connector.postgresql.PgOid;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.data.SpecialValueDecimal;
import io.debezium.relational.ValueConverter;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.jdbc.PgArray;

/**
 * Converts an array item by item, in any number of dimensions.
 *
 * @param itemType its OID, or 0 if the items are kept as text
 */
record ArrayForm(
    Schema schema, ValueConverter item, int itemType, int arrayType, BaseConnection connection)
    implements ValueConverter {
  private static final Pattern NESTED = Pattern.compile("(\\[[^=]*=)?\\{\\{");
  private static final int VALUE = 2;

  static Form of(Form item, int itemType, int arrayType, Supplier<BaseConnection> connection) {
    Schema itemSchema = item.schema().optional().build();
    return new Form(
        SchemaBuilder.array(itemSchema),
        schema ->
            new ArrayForm(
                schema, item.converter().apply(itemSchema), itemType, arrayType, connection.get()));
  }

  @Override
  public Object convert(Object array) {
    try {
      List<@Nullable Object> items = items(array.toString());
      return items.stream().anyMatch(Irregular.class::isInstance)
          ? Irregular.of(schema, items)
          : items;
    } catch (SQLException e) {
      throw new DebeziumException(e);
    }
  }

  private List<@Nullable Object> items(String literal) throws SQLException {
    boolean nested = NESTED.matcher(literal).lookingAt();
    List<@Nullable Object> items = new ArrayList<>();
    try (ResultSet rows = new PgArray(connection, arrayType, literal).getResultSet()) {
      while (rows.next()) {
        String text = rows.getString(VALUE);
        items.add(
            text == null
                ? null
                : nested
                    ? Irregular.of(schema, items(text))
                    : requireNonNull(item.convert(read(rows, text))));
      }
    }
    return items;
  }

  /** As Debezium reads a column of the item's type. */
  private Object read(ResultSet rows, String text) throws SQLException {
    if (itemType == PgOid.MONEY) {
      var amount = new BigDecimal(text.replaceAll("[^\\d.]", ""));
      return text.contains("-") || text.contains("(") ? amount.negate() : amount;
    } else if (itemType == PgOid.NUMERIC) {
      return PostgresValueConverter.toSpecialValue(text)
          .orElseGet(() -> new SpecialValueDecimal(new BigDecimal(text)));
    }
    return itemType == 0 || PostgresValueConverter.isReadAsTextElementType(itemType)
        ? text
        : rows.getObject(VALUE);
  }
}
