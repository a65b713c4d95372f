package io.cdcsink.iceberg.internal.column;

import org.apache.iceberg.types.Type;

/**
 * A source column in one of the types that its values have.
 *
 * @param role how far the values may shape the history's schema
 */
public record Slot(String column, Type type, Role role) {

  /** In the order in which slots get their fields. */
  public enum Role {
    /** The stream gives the type, which the column gets even if all its values are null. */
    DECLARED,
    /** The values need a field of this type. */
    VALUE,
    /** Whole numbers of unknown type, which a field of doubles holds just as well. */
    WHOLE_NUMBER,
    /** A deleted row's key. It is in the history's key too, so it adds no field. */
    DELETED_KEY
  }
}
