package io.cdcsink.redis.internal.invalidation;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.internal.shared.Template;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

/** Names cache keys. A {row.COLUMN} is filled from both the old row and the new row. */
public final class KeyTemplate {
  private static final Pattern BLANK =
      Pattern.compile("[0.:]*|false|\\{}|\\[]|1970-01-01([T ][0.:]*Z?)?");

  private final String template;
  private final Template parsed;
  private final List<String> columns;
  private final PerTable<AtomicBoolean> sendsOldRows = new PerTable<>(table -> new AtomicBoolean());

  public KeyTemplate(String template) {
    this.template = template;
    parsed = Template.withRowColumns(template);
    columns = parsed.rowColumns();
  }

  /** Stops if the change does not say what the columns held before the change. */
  void requireOldValues(Change change) {
    boolean hadRow = change.operation() == Operation.UPDATE || change.after() == null;
    if (hadRow && !change.key().columns().columns().containsAll(columns) && !hasOldValues(change)) {
      throw new SetupException(
          ("A change to %s lacks the old values of %s, so '%s' would stay in the cache. Have the source"
                  + " send whole old rows (in PostgreSQL, REPLICA IDENTITY FULL), or accept that with"
                  + " acceptMissingOldRows, which the changes that are already in the log need too.")
              .formatted(change.table(), columns, template));
    }
  }

  /** With no old row, a PostgreSQL delete has the key, and a blank in each other column. */
  private boolean hasOldValues(Change change) {
    Row key = change.key().columns();
    Row before = change.before();
    if (before == null || !before.mergedOver(key).columns().containsAll(columns)) {
      return false;
    }
    AtomicBoolean seen = sendsOldRows.get(change.table());
    if (change.after() != null
        || before.columns().stream()
            .filter(column -> !key.columns().contains(column))
            .map(before::text)
            .anyMatch(text -> text != null && !BLANK.matcher(text).matches())) {
      seen.set(true);
    }
    return seen.get();
  }

  /** A row in which one of the columns is null has no key. */
  List<String> keys(Change change) {
    List<Row> rows = columns.isEmpty() ? List.of(Row.empty()) : rows(change);
    return rows.stream()
        .filter(row -> columns.stream().allMatch(column -> row.get(column) != null))
        .map(row -> parsed.fill(change.table(), change.key(), row))
        .toList();
  }

  private List<Row> rows(Change change) {
    Row key = change.key().columns();
    Row before = change.before() == null ? key : change.before().mergedOver(key);
    Row after = change.after();
    if (after == null) {
      return List.of(before);
    }
    after = after.mergedOver(change.isPartial() ? before : key);
    if (!after.columns().containsAll(columns)) {
      throw new BadChangeException(
          "template '%s' needs the columns %s, which this change to %s lacks"
              .formatted(template, columns, change.table()));
    }
    return List.of(before, after);
  }
}
