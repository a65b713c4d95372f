package io.cdcsink.cli.internal.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.operations.Inspection;
import io.cdcsink.operations.Inspection.Seen;
import io.cdcsink.operations.StreamSummary;
import io.cdcsink.operations.StreamSummary.TableSummary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The text report of {@code inspect}. */
final class StreamText {
  static final List<String> TABLE_HEADINGS =
      List.of(
          "table",
          "snapshot",
          "insert",
          "update",
          "delete",
          "truncate",
          "replayed",
          "stale",
          "rows",
          "wrong by arrival");
  static final List<String> STALE_HEADINGS =
      List.of("stale change at", "table", "key", "version", "newer version seen");

  private static final String BARS = " .:-=+*#%@";

  private final Printer out;
  private boolean any;

  StreamText(Printer out) {
    this.out = out;
  }

  void summary(StreamSummary summary, Map<String, List<Seen>> matches) {
    out.line(
        "Read %s records; %s held no row change. Format: %s.",
        summary.records(), summary.skipped(), formats(summary));
    summary
        .undecodable()
        .forEach((reason, count) -> out.line("Could not read %s: %s", count, reason));
    if (summary.tables().isEmpty()) {
      return;
    }
    out.line("");
    out.table(TABLE_HEADINGS, tableRows(summary));
    timeline(summary.timeline());
    if (!summary.staleExamples().isEmpty()) {
      out.line("");
      out.table(STALE_HEADINGS, staleRows(summary));
    }
    out.line("%n%s", verdict(summary));
    keylessWarnings(summary).forEach(warning -> out.line("%s", warning));
    summary
        .matches()
        .forEach(
            (name, count) -> {
              out.line("%nChanges that match %s: %s", name, count);
              requireNonNull(matches.get(name)).forEach(this::change);
            });
  }

  static List<List<@Nullable Object>> tableRows(StreamSummary summary) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    summary
        .tables()
        .forEach(
            (name, table) -> {
              List<@Nullable Object> row = new ArrayList<>(List.of(name));
              Stream.of(Operation.values())
                  .forEach(operation -> row.add(table.operations().getOrDefault(operation, 0L)));
              row.addAll(List.of(table.replayed(), table.stale(), table.rows(), table.wrongRows()));
              rows.add(row);
            });
    return rows;
  }

  static List<List<@Nullable Object>> staleRows(StreamSummary summary) {
    return summary.staleExamples().stream()
        .map(s -> Printer.row(s.position(), s.table(), s.key(), s.version(), s.newerVersion()))
        .toList();
  }

  static String formats(StreamSummary summary) {
    return summary.formats().isEmpty()
        ? "none recognised"
        : String.join(", ", new TreeSet<>(summary.formats().values()));
  }

  static long total(StreamSummary summary, ToLongFunction<TableSummary> count) {
    return summary.tables().values().stream().mapToLong(count).sum();
  }

  static List<String> keylessWarnings(StreamSummary summary) {
    return summary.tables().entrySet().stream()
        .filter(table -> table.getValue().keyless() > 0)
        .map(
            table ->
                "%s has %s changes with no key, which cannot be ordered. Declare one with --key."
                    .formatted(table.getKey(), Printer.cell(table.getValue().keyless())))
        .toList();
  }

  static long unreadable(StreamSummary summary) {
    return summary.undecodable().values().stream().mapToLong(Long::longValue).sum();
  }

  /** Whether any change could be put in order, without which no row can be called right. */
  static boolean canJudge(StreamSummary summary) {
    return total(summary, TableSummary::changes) > total(summary, TableSummary::keyless);
  }

  static String verdict(StreamSummary summary) {
    if (!canJudge(summary)) {
      return "No change with a key was read, so nothing can be said about wrong rows.";
    }
    long leftOut = unreadable(summary) + total(summary, TableSummary::keyless);
    return verdictOnKeyed(summary)
        + (leftOut == 0
            ? ""
            : " That leaves out the records that could not be read or have no key: %s."
                .formatted(Printer.cell(leftOut)));
  }

  private static String verdictOnKeyed(StreamSummary summary) {
    long wrong = total(summary, TableSummary::wrongRows);
    return wrong == 0
        ? "A consumer that applies changes as they arrive would end with no wrong row"
            + (total(summary, TableSummary::stale) > 0
                ? ", though each stale change would roll one back for a while."
                : ".")
        : String.format(
            Locale.ROOT,
            "Rows that a consumer applying changes as they arrive would have wrong: %,d (%,d rolled back, %,d back from a delete, %,d lost).",
            wrong,
            total(summary, TableSummary::rolledBack),
            total(summary, TableSummary::resurrected),
            total(summary, TableSummary::lost));
  }

  static String length(Duration period) {
    return period.toDays() > 0
        ? period.toDays() + "d"
        : period.toString().substring(2).toLowerCase(Locale.ROOT);
  }

  private void timeline(List<StreamSummary.Period> periods) {
    if (periods.size() < 2) {
      return;
    }
    out.line("%nFrom %s, %s to a column:", periods.get(0).start(), length(periods.get(0).length()));
    for (Operation operation : Operation.values()) {
      long[] counts =
          periods.stream()
              .mapToLong(period -> period.operations().getOrDefault(operation, 0L))
              .toArray();
      long peak = LongStream.of(counts).max().orElse(0);
      if (peak > 0) {
        String bars =
            LongStream.of(counts)
                .mapToObj(
                    n ->
                        String.valueOf(
                            BARS.charAt((int) Math.ceil(n * (BARS.length() - 1.0) / peak))))
                .collect(joining());
        out.line("%-8s |%s| peak %s", operation, bars, peak);
      }
    }
  }

  void change(Seen seen) {
    any = true;
    Change change = seen.change();
    out.line(
        "%s: %s of %s %s%s",
        seen.position(),
        change.operation(),
        change.table().name(),
        change.key().id(),
        seen.arrival() == Inspection.Arrival.NEW ? "" : ", " + seen.arrival().name());
    out.line(
        "    version %s, source time %s, transaction %s",
        change.version(), change.sourceTime(), change.transactionId());
    if (change.after() != null) {
      out.line("    %s", json(change.row()));
    }
  }

  void row(Seen seen) {
    any = true;
    out.line("%s", json(seen.change().row()));
  }

  void sayIfNone() {
    if (!any) {
      out.note("The stream has none.");
    }
  }

  /** On standard error, so that the rows can still be piped. */
  void sayWhatIsLeftOut(StreamSummary summary) {
    summary
        .undecodable()
        .forEach(
            (reason, count) ->
                out.note(
                    "Left out %s that could not be read: %s"
                        .formatted(Printer.cell(count), Printer.cell(reason))));
    keylessWarnings(summary).forEach(warning -> out.note(Printer.cell(warning)));
  }

  static String json(Row row) {
    return new String(row.toJson(), UTF_8);
  }
}
