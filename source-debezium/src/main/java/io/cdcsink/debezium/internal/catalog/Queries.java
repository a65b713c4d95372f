package io.cdcsink.debezium.internal.catalog;

/** Asks the source database, and blocks. */
@FunctionalInterface
public interface Queries {
  /** The one value that the query gives, which must be text. */
  String text(String sql, Object... parameters);
}
