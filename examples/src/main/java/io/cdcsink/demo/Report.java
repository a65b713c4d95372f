package io.cdcsink.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Row;
import io.cdcsink.testkit.internal.WrongRow;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** The comparison as text. */
final class Report {
  private static final String LINE = "  %-15s %-15s %s%n";

  private Report() {}

  static String of(List<Copy> copies) {
    var text = new StringBuilder(LINE.formatted("Consumer", "Destination", "Wrong rows"));
    copies.forEach(
        copy ->
            text.append(
                LINE.formatted(copy.consumer(), copy.destination(), count(copy.wrongRows()))));
    copies.forEach(
        copy -> example(copy.wrongRows()).ifPresent(row -> text.append(describe(copy, row))));
    return text.toString();
  }

  private static String count(List<WrongRow> rows) {
    String kinds =
        rows.stream()
            .collect(groupingBy(Report::kind, TreeMap::new, counting()))
            .descendingMap()
            .entrySet()
            .stream()
            .map(kind -> kind.getValue() + " " + kind.getKey())
            .collect(joining(", "));
    return rows.isEmpty() ? "0" : rows.size() + " (" + kinds + ")";
  }

  private static String kind(WrongRow row) {
    if (row.expected() == null) {
      return "back after their delete";
    }
    return row.actual() == null ? "missing" : "rolled back";
  }

  /** An order's status makes the plainest example. */
  private static Optional<WrongRow> example(List<WrongRow> rows) {
    return rows.stream()
        .filter(row -> row.expected() != null && row.actual() != null)
        .min(Comparator.comparing(row -> !row.wrongColumns().contains("status")));
  }

  private static String describe(Copy copy, WrongRow row) {
    List<String> columns = row.wrongColumns();
    return "%nOne row that %s rolled back: %s, id %s%n  %-15s %s%n  %-15s %s%n"
        .formatted(
            copy.consumer(),
            row.table(),
            row.id(),
            "source",
            cells(requireNonNull(row.expected()), columns),
            copy.consumer(),
            cells(requireNonNull(row.actual()), columns));
  }

  private static String cells(Row row, List<String> columns) {
    return columns.stream().map(column -> column + " = " + row.text(column)).collect(joining(", "));
  }
}
