package io.cdcsink.redis;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.sink.Naming;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@link Naming#template} that also has {row.COLUMN}, filled from the old and the new row. */
final class RowTemplate {
  private static final Pattern BRACE_OR_COLUMN = Pattern.compile("\\{\\{|\\{row\\.([^{}]+)}");
  private static final Pattern BLANK =
      Pattern.compile("[0.:]*|false|\\{}|\\[]|1970-01-01([T ][0.:]*Z?)?");

  private final String template;
  private final List<BiFunction<Change, Row, String>> parts = new ArrayList<>();
  private final List<String> columns = new ArrayList<>();
  private final PerTable<AtomicBoolean> sendsOldRows = new PerTable<>(table -> new AtomicBoolean());

  RowTemplate(String template) {
    this.template = template;
    int from = 0;
    for (Matcher token = BRACE_OR_COLUMN.matcher(template); token.find(); ) {
      String column = token.group(1);
      if (column != null) {
        addNaming(template.substring(from, token.start()));
        parts.add((change, row) -> String.valueOf(row.text(column)));
        columns.add(column);
        from = token.end();
      }
    }
    addNaming(template.substring(from));
    if (parts.isEmpty()) {
      throw new IllegalArgumentException("A template cannot be empty");
    }
  }

  private void addNaming(String text) {
    if (text.isEmpty()) {
      return;
    }
    try {
      Naming naming = Naming.template(text);
      parts.add((change, row) -> naming.name(change.table(), change.key()));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + ". A column is {row.COLUMN}", e);
    }
  }

  /** Stops if the change does not say what the columns held before it. */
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
        .map(row -> fill(change, row))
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

  private String fill(Change change, Row row) {
    var key = new StringBuilder();
    parts.forEach(part -> key.append(part.apply(change, row)));
    return key.toString();
  }
}
