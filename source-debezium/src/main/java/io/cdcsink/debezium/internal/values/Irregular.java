package io.cdcsink.debezium.internal.values;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Set;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/**
 * A value that its column's schema has no room for: NaN in a decimal, an array of arrays, or the
 * placeholder for an unchanged value. It passes Kafka Connect's checks as an object of the class
 * that the schema asks for, and its content takes its place in the JSON.
 */
public interface Irregular {
  /** What the core takes for "keep what you have", in a column of any type. */
  String UNCHANGED = "__debezium_unavailable_value";

  /** Text, or a list of an array's items. */
  Object content();

  static Object of(Schema schema, Object content) {
    return switch (schema.type()) {
      case STRUCT -> new AsStruct(schema, content);
      case ARRAY -> new AsList(content);
      case MAP -> new AsMap(content);
      case BYTES -> new AsDecimal(content);
      default -> throw new IllegalArgumentException("no room in " + schema.type());
    };
  }

  static Object unchanged(Schema schema) {
    if (schema.type() == Schema.Type.STRING) {
      return UNCHANGED;
    }
    return schema.type() == Schema.Type.BYTES && !Decimal.LOGICAL_NAME.equals(schema.name())
        ? UNCHANGED.getBytes(US_ASCII)
        : of(schema, UNCHANGED);
  }

  static boolean hasUnchangedValue(Struct row) {
    return row.schema().fields().stream()
        .map(row::get)
        .map(value -> value instanceof Irregular irregular ? irregular.content() : value)
        .anyMatch(
            value ->
                UNCHANGED.equals(value)
                    || (value instanceof byte[] bytes
                        && Arrays.equals(bytes, UNCHANGED.getBytes(US_ASCII))));
  }

  final class AsStruct extends Struct implements Irregular {
    private final Object content;

    private AsStruct(Schema schema, Object content) {
      super(schema);
      this.content = content;
    }

    @Override
    public void validate() {}

    @Override
    public Object content() {
      return content;
    }
  }

  final class AsDecimal extends BigDecimal implements Irregular {
    private static final long serialVersionUID = 1;
    private final transient Object content;

    private AsDecimal(Object content) {
      super(0);
      this.content = content;
    }

    @Override
    public Object content() {
      return content;
    }
  }

  final class AsList extends AbstractList<Object> implements Irregular {
    private final Object content;

    private AsList(Object content) {
      this.content = content;
    }

    @Override
    public Object get(int index) {
      throw new IndexOutOfBoundsException(index);
    }

    @Override
    public int size() {
      return 0;
    }

    @Override
    public Object content() {
      return content;
    }
  }

  final class AsMap extends AbstractMap<Object, Object> implements Irregular {
    private final Object content;

    private AsMap(Object content) {
      this.content = content;
    }

    @Override
    public Set<Entry<Object, Object>> entrySet() {
      return Set.of();
    }

    @Override
    public Object content() {
      return content;
    }
  }
}
