package io.cdcsink.cli.internal.inspect;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.operations.Inspection.Seen;
import io.cdcsink.operations.StreamSummary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON report of {@code inspect --json}. */
final class StreamJson {
  private StreamJson() {}

  static Row of(StreamSummary summary, Map<String, List<Seen>> firstMatches) {
    Map<String, Object> tables = new LinkedHashMap<>();
    summary
        .tables()
        .forEach(
            (name, table) ->
                tables.put(
                    name,
                    withWords(table, table.operations())
                        .with("changes", table.changes())
                        .with("wrongRows", table.wrongRows())
                        .toMap()));
    Map<String, Object> matches = new LinkedHashMap<>();
    summary
        .matches()
        .forEach(
            (name, count) ->
                matches.put(
                    name,
                    Row.empty()
                        .with("count", count)
                        .with(
                            "first",
                            requireNonNull(firstMatches.get(name)).stream()
                                .map(StreamJson::of)
                                .toList())
                        .toMap()));
    return Row.fromJson(Json.of(summary).text())
        .with("tables", tables)
        .with(
            "timeline",
            summary.timeline().stream()
                .map(period -> withWords(period, period.operations()).toMap())
                .toList())
        .with("matches", matches);
  }

  private static Row withWords(Object counts, Map<Operation, Long> operations) {
    Map<String, Long> words = new LinkedHashMap<>();
    for (Operation operation : Operation.values()) {
      words.put(Printer.word(operation), operations.getOrDefault(operation, 0L));
    }
    return Row.fromJson(Json.of(counts).text()).with("operations", words);
  }

  static Object of(Seen seen) {
    Change change = seen.change();
    return Row.empty()
        .with("position", seen.position())
        .with("arrival", Printer.word(seen.arrival()))
        .with("table", change.table().toString())
        .with("key", change.key().isNone() ? null : change.key().id())
        .with("operation", Printer.word(change.operation()))
        .with("version", change.version().toString())
        .with("sourceTime", change.sourceTime())
        .with("transaction", change.transactionId())
        .with("partial", change.isPartial())
        .with("before", values(change.before()))
        .with("after", values(change.after()))
        .toMap();
  }

  private static @Nullable Object values(@Nullable Row row) {
    return row == null ? null : row.toMap();
  }
}
