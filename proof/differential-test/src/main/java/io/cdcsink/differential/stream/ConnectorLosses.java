package io.cdcsink.differential.stream;

import io.cdcsink.differential.schema.SqlType;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The values that a plain connector loses before cdcsink sees them, which its streams therefore
 * leave out. An entry belongs here only if the record itself is wrong or lacks the column.
 */
public final class ConnectorLosses {
  private static final String ALL = "";

  private static final List<Loss> LOSSES =
      List.of(
          // The record has no such column.
          new Loss("name|jsonpath|.*multirange|tsquery|pg_lsn|pg_snapshot|xid8|tid|pair", ALL),
          new Loss("(money|interval|xml|(var)?bit.*|point|price|discount|label)\\[]", ALL),
          // Sent as null.
          new Loss("numeric.*", "NaN|Infinity"),
          new Loss("(line|lseg|box|path|polygon|circle|integer\\[])\\[]", ALL),
          new Loss("(mood|tsvector)\\[]", "NULL"),
          // Sent as null by an update that leaves it alone: only these arrays have a placeholder.
          new Loss(
              "(?!(boolean|integer|bigint|text|.*char.*|uuid|bytea|jsonb?|date)\\[).*\\[]", "…"),
          // The connector cannot parse the table, and stops.
          new Loss("inet6", ALL),
          // Sent with no length.
          new Loss("varbit.*", "'[01]{0,11}'"),
          // Sent as microseconds, at an average month's length.
          new Loss("interval", "mons|infinity"),
          // Sent as the same moment in UTC.
          new Loss("timetz", "[-+]0[1-9]"),
          // Sent as a negative number.
          new Loss("bigint unsigned", "18446744073709551615"));

  /** {@code types} matches a type's whole name, and {@code values} a part of a sample. */
  private record Loss(String types, String values) {}

  private ConnectorLosses() {}

  /** The one that the embedded source has too: the JDBC driver reads the value as zero. */
  public static boolean isInfiniteInterval(SqlType type, String sample) {
    return type.sql().equals("interval") && sample.contains("infinity");
  }

  public static boolean include(SqlType type, String sample) {
    return LOSSES.stream()
        .anyMatch(
            loss ->
                type.sql().matches(loss.types)
                    && Pattern.compile(loss.values).matcher(sample).find());
  }
}
