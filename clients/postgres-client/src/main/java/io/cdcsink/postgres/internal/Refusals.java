package io.cdcsink.postgres.internal;

import io.r2dbc.postgresql.api.ErrorDetails;

/** Says why the server refused a change, by names alone, since its own text can quote the row. */
final class Refusals {
  private Refusals() {}

  static String reason(ErrorDetails error) {
    String state = error.getCode();
    String why =
        switch (state) {
          case SqlFailures.FOREIGN_KEY, "23001" -> "a parent row is missing, or still has children";
          case "23505", "23P01" -> "another row has the same value";
          case "23502" ->
              "a required value is null or absent. Drop NOT NULL, or fill it in a mapping";
          case "23514" ->
              lacksPartition(error)
                  ? "the table has no partition for the row. Create one"
                  : "a check failed";
          case "22001" -> "a value is too long for its column";
          case "22003", "22008" -> "a value is out of its column's range";
          case "40P01" -> "a deadlock";
          case "55P03" -> "another transaction holds a lock";
          default ->
              state.startsWith("22") ? "a value does not fit its column's type" : "see the detail";
        };
    return "PostgreSQL refused the change: %s (%s%s%sSQLSTATE %s)"
        .formatted(
            why,
            error.getConstraintName().map(name -> "constraint " + name + ", ").orElse(""),
            error.getColumnName().map(name -> "column " + name + ", ").orElse(""),
            error.getTableName().map(name -> "table " + name + ", ").orElse(""),
            state);
  }

  /** The state is also that of a failed check. */
  static boolean lacksPartition(ErrorDetails error) {
    return error.getCode().equals("23514")
        && error.getRoutine().filter("ExecFindPartition"::equals).isPresent();
  }
}
