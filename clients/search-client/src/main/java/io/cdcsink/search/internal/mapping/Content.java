package io.cdcsink.search.internal.mapping;

import java.util.List;

/**
 * The kind of values that a field holds. Within a family, each constant covers those before it.
 * Mappings store these names.
 */
@SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
enum Content {
  /** An array of objects, which Elasticsearch looks into only if its name is a field. */
  OBJECTS(Family.ANY, FieldType.TEXT),
  /** Text that stands for a number or a date, such as NaN or infinity. */
  SPECIAL(Family.ANY, FieldType.TEXT, FieldType.KEYWORD),

  BOOLEAN(Family.BOOLEAN, FieldType.BOOLEAN),

  /** Whole numbers that a double holds exactly, which fractions may follow. */
  SMALL_WHOLE(Family.NUMBER, FieldType.DOUBLE, FieldType.KEYWORD),
  INTEGER(Family.NUMBER, FieldType.LONG),
  WHOLE(Family.NUMBER, FieldType.LONG, FieldType.KEYWORD),
  FLOAT(Family.NUMBER, FieldType.DOUBLE),
  DECIMAL(Family.NUMBER, FieldType.DOUBLE, FieldType.KEYWORD),

  /** Text that looks like a date, which other text may follow. */
  DATE_LIKE(Family.DATE, FieldType.TEXT, FieldType.KEYWORD, FieldType.DATE),
  DATE(Family.DATE, FieldType.DATE),
  TIMESTAMP(Family.DATE, FieldType.DATE, FieldType.DATE_NANOS),

  /** Text with no words in it, such as a UUID or a time of day. */
  CODE(Family.TEXT, FieldType.KEYWORD, FieldType.KEYWORD),
  TEXT(Family.TEXT, FieldType.TEXT, FieldType.KEYWORD);

  /** Contents that one field can search, sort and sum together. */
  enum Family {
    ANY,
    BOOLEAN,
    NUMBER,
    DATE,
    TEXT
  }

  final Family family;
  final FieldType indexedAs;
  final List<FieldType> subFields;

  Content(Family family, FieldType indexedAs, FieldType... subFields) {
    this.family = family;
    this.indexedAs = indexedAs;
    this.subFields = List.of(subFields);
  }

  boolean mixesWith(Content other) {
    return family == other.family || family == Family.ANY || other.family == Family.ANY;
  }

  Content widerOf(Content other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
