package io.cdcsink.debezium.internal.values;

import io.debezium.relational.ValueConverter;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * How a type's values are written.
 *
 * @param converter is given the finished schema, and never a null
 */
record Form(SchemaBuilder schema, Function<Schema, ValueConverter> converter) {

  /** As PostgreSQL spells the value. */
  static Form text() {
    return new Form(SchemaBuilder.string(), schema -> Object::toString);
  }
}
