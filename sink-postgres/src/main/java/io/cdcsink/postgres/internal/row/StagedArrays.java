package io.cdcsink.postgres.internal.row;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * Arrays that one statement leaves in settings of its transaction, for later statements to read.
 * The driver waits for the answer to each statement that has parameters. Without parameters, any
 * number of statements and the COMMIT take one round trip, and still no value is in their text.
 */
public final class StagedArrays {
  /** A connection never forgets the name of a setting. */
  private static final int MAX_ARRAYS = 4_000;

  private final List<Object> arrays = new ArrayList<>();

  /** Whether these statements can run from staged arrays. */
  public static boolean canHold(List<RowStatement> statements) {
    return statements.stream().allMatch(RowStatement::needsNoAnswer)
        && statements.stream().mapToInt(one -> one.columns().size()).sum() <= MAX_ARRAYS;
  }

  /** Gives SQL that reads the array. The subquery keeps the planner from parsing the array too. */
  public String add(String literal) {
    arrays.add(literal);
    return "(SELECT current_setting('cdcsink.array" + arrays.size() + "')::text[])";
  }

  /** Gives an SQL expression that stores the arrays, and appends its parameters to the others. */
  public String store(List<Object> parameters) {
    var sql = new StringJoiner(", ", "ARRAY[", "]::boolean[]");
    for (int i = 0; i < arrays.size(); i++) {
      parameters.add(arrays.get(i));
      sql.add(
          "set_config('cdcsink.array" + (i + 1) + "', $" + parameters.size() + ", true) IS NULL");
    }
    return sql.toString();
  }
}
