package io.cdcsink.search.internal.mapping;

import static java.util.stream.Collectors.joining;

import io.cdcsink.search.internal.server.Product;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** The types that fields get. None refuses a scalar, except OpenSearch's boolean. */
enum FieldType {
  TEXT("text"),
  KEYWORD("keyword"),
  BOOLEAN("boolean"),
  LONG("long"),
  DOUBLE("number"),
  DATE("date"),
  DATE_NANOS("nanos");

  // A term has at most 32,766 bytes, and a character up to four.
  private static final int MAX_KEYWORD_LENGTH = 8191;

  // No built-in format reads a year such as +10000, or SQL's space before the time.
  private static final String DATE_FORMAT =
      "strict_date_optional_time||epoch_millis||uuuu-MM-dd[['T'][' ']HH:mm:ss"
          + IntStream.iterate(9, digits -> digits > 0, digits -> digits - 1)
              .mapToObj(digits -> "[." + "S".repeat(digits) + "]")
              .collect(joining())
          + "[XXX][X]]";

  /** The name of a sub-field of this type. */
  final String subField;

  FieldType(String subField) {
    this.subField = subField;
  }

  Map<String, Object> indexed(Product product) {
    Map<String, Object> definition = runtime();
    if (this == KEYWORD) {
      definition.put("ignore_above", MAX_KEYWORD_LENGTH);
    } else if (this != TEXT && (this != BOOLEAN || product == Product.ELASTICSEARCH)) {
      definition.put("ignore_malformed", true);
    }
    return definition;
  }

  /** With no script, a runtime field reads its value from {@code _source}. */
  Map<String, Object> runtime() {
    Map<String, Object> definition = new HashMap<>();
    definition.put("type", toString());
    if (this == DATE || this == DATE_NANOS) {
      definition.put("format", DATE_FORMAT);
    }
    return definition;
  }

  /** The type's name in Elasticsearch. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
