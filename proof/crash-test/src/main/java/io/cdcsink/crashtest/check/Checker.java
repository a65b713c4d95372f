package io.cdcsink.crashtest.check;

import io.cdcsink.testkit.server.PostgresDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Once all is committed, compares every row and every count with the history. */
public record Checker(History history, Findings findings) {
  private static final int PAGE = 2_000;

  public void checkCopy(String name, Copy copy) throws Exception {
    long known = 0;
    for (int from = 0; from < history.keys(); from += PAGE) {
      int to = Math.min(history.keys(), from + PAGE);
      Map<Integer, Item> rows = copy.read(from, to);
      known += rows.size();
      for (int key = from; key < to; key++) {
        checkRow(name, key, rows.get(key));
      }
    }
    long all = copy.count();
    if (all != known) {
      findings.add(
          Violation.WRONG, "%s has %d rows, and %d with known keys".formatted(name, all, known));
    }
  }

  private void checkRow(String name, int key, @Nullable Item found) {
    int last = history.last(key);
    Item wanted = history.isAbsent(last) ? null : history.item(last);
    if (!Objects.equals(found, wanted)) {
      findings.add(
          wanted == null
              ? Violation.RESURRECTED
              : found == null || found.rev() < last ? Violation.LOST : Violation.WRONG,
          "at the end %s has %s, not %s".formatted(name, found, wanted));
    }
  }

  /** Each change must have been counted exactly once. */
  public void checkCounter(PostgresDatabase database) throws SQLException {
    String wrongCounts =
        """
        SELECT change, coalesce(times, 0), made.change IS NULL
        FROM generate_series(1, %d) made (change) FULL JOIN counts USING (change)
        WHERE times IS DISTINCT FROM 1 OR made.change IS NULL
        """
            .formatted(history.changes());
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(wrongCounts)) {
      while (row.next()) {
        int times = row.getInt(2);
        findings.add(
            row.getBoolean(3)
                ? Violation.WRONG
                : times == 0 ? Violation.LOST : Violation.COUNTED_TWICE,
            "change %d was counted %d times".formatted(row.getInt(1), times));
      }
    }
  }
}
