package io.cdcsink.postgres.internal.catalog;

import io.cdcsink.postgres.internal.Sql;
import io.r2dbc.spi.Readable;
import java.util.List;

/**
 * A unique index on plain columns.
 *
 * @param collations for each column, the one that the index compares it in, or ""
 * @param caseBlind for each column, what identifies its collation's rules if that takes different
 *     texts for equal, or ""
 */
public record UniqueKey(
    List<String> columns,
    List<String> collations,
    List<String> caseBlind,
    boolean primary,
    boolean deferrable) {

  /** Reads a row of {@link Catalog}'s query. */
  static UniqueKey read(Readable row) {
    return new UniqueKey(
        Sql.texts(row, "columns"),
        Sql.texts(row, "collations"),
        Sql.texts(row, "case_blind"),
        Sql.flag(row, "indisprimary"),
        !Sql.flag(row, "indimmediate"));
  }

  long caseBlindColumns() {
    return caseBlind.stream().filter(rules -> !rules.isEmpty()).count();
  }
}
