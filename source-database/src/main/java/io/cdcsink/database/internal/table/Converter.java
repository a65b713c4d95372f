package io.cdcsink.database.internal.table;

import java.util.Map;

/** The settings of Kafka Connect's converter for records' keys, or for their values. */
record Converter(boolean hasSchemas, boolean numericDecimals, boolean defaultsForNull) {
  static final String SCHEMAS = ".converter.schemas.enable";
  static final String DECIMALS = "value.converter.decimal.format";
  static final String DEFAULTS = "value.converter.replace.null.with.default";

  /** {@code part} is "key" or "value". Null stays null unless the stream is known to lose it. */
  static Converter of(String part, Map<String, String> properties) {
    return new Converter(
        !"false".equalsIgnoreCase(properties.get(part + SCHEMAS)),
        "numeric".equalsIgnoreCase(properties.get(part + ".converter.decimal.format")),
        "true".equalsIgnoreCase(properties.get(DEFAULTS)));
  }

  boolean spellsOutDecimals() {
    return hasSchemas || numericDecimals;
  }
}
