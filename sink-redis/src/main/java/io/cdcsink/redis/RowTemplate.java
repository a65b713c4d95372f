package io.cdcsink.redis;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.sink.Naming;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Naming#template} that also has {row.COLUMN}, filled from the old and the new row. */
final class RowTemplate {
  private static final Logger log = LoggerFactory.getLogger(RowTemplate.class);
  private static final Pattern BRACE_OR_COLUMN = Pattern.compile("\\{\\{|\\{row\\.([^{}]+)}");

  private final String template;
  private final List<BiFunction<Change, Row, String>> parts = new ArrayList<>();
  private final List<String> columns = new ArrayList<>();
  private final AtomicBoolean warned = new AtomicBoolean();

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
    boolean hadRow = change.operation() == Operation.UPDATE || after == null;
    if (hadRow && !before.columns().containsAll(columns) && !warned.getAndSet(true)) {
      log.warn(
          "Changes to {} lack the old values of {}, so '{}' is not invalidated for those. Have the"
              + " source send whole old rows (in PostgreSQL, REPLICA IDENTITY FULL).",
          change.table(),
          columns,
          template);
    }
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
