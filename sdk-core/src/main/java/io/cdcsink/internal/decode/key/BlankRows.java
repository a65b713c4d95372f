package io.cdcsink.internal.decode.key;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Row;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Where the database logs no old row, Debezium sends nulls, and makes up NOT NULL columns. */
public final class BlankRows {
  private static final Pattern MADE_UP =
      Pattern.compile("false|\\{}|\\[]|AA==|PT0S|(1970-01-01)?[-0:.TZ]*");

  private BlankRows() {}

  /** Whether each of the columns that pass is null or could have been made up. */
  public static boolean isBlank(Row row, Predicate<String> columns) {
    return row.columns().stream()
        .filter(columns)
        .allMatch(column -> MADE_UP.matcher(requireNonNullElse(row.text(column), "")).matches());
  }
}
