package io.cdcsink.cli.internal.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Operation;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.PrivateFiles;
import io.cdcsink.operations.Inspection.Seen;
import io.cdcsink.operations.StreamSummary;
import io.cdcsink.operations.StreamSummary.TableSummary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.Validate;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.commons.text.StringSubstitutor;
import org.jspecify.annotations.Nullable;

/**
 * An inspection as one page with no script and no outside asset.
 *
 * @param period the times to which the inspection was limited; empty if it was not
 */
record HtmlReport(
    String title, String period, StreamSummary summary, Map<String, List<Seen>> matches) {
  private static final int TABLES_CHARTED = 15;

  /** Only an earlier report is replaced, so no input, pipeline file or queue ever is. */
  static void checkMayWrite(Path file) {
    if (Files.isRegularFile(file)) {
      try (InputStream content = Files.newInputStream(file)) {
        String start = new String(content.readNBytes(64), UTF_8);
        Validate.isTrue(
            start.isEmpty() || start.toLowerCase(Locale.ROOT).startsWith("<!doctype html"),
            "--html would overwrite %s, which is no report. Name another file",
            file);
      } catch (IOException e) {
        throw cannotWrite(file, e);
      }
    }
  }

  private static SetupException cannotWrite(Path file, IOException e) {
    return new SetupException(
        "Cannot write the report to %s (%s).".formatted(file, e.getClass().getSimpleName()), e);
  }

  void write(Path file) {
    try (InputStream template =
        requireNonNull(HtmlReport.class.getResourceAsStream("report.html"))) {
      var page = new StringSubstitutor(parts()).setDisableSubstitutionInValues(true);
      PrivateFiles.create(file);
      Files.writeString(file, page.replace(new String(template.readAllBytes(), UTF_8)));
    } catch (IOException e) {
      throw cannotWrite(file, e);
    }
  }

  private Map<String, String> parts() {
    return Map.of(
        "title", text(title),
        "formats", text(StreamText.formats(summary)),
        "figures",
            figure("records", summary.records())
                + figure("replayed", StreamText.total(summary, TableSummary::replayed))
                + figure("stale", StreamText.total(summary, TableSummary::stale))
                + figure(
                    "rows wrong by arrival order",
                    StreamText.canJudge(summary)
                        ? StreamText.total(summary, TableSummary::wrongRows)
                        : "unknown"),
        "verdict", text(StreamText.verdict(summary)),
        "warnings",
            warnings().map(w -> "<p class=\"warning\">" + text(w) + "</p>").collect(joining()),
        "charted",
            part(
                Math.min(TABLES_CHARTED, summary.tables().size()),
                summary.tables().size(),
                "largest"),
        "legend",
            Stream.of(Operation.values())
                .map(op -> "<span><i class=\"%1$s\"></i>%1$s</span>".formatted(Printer.word(op)))
                .collect(joining()),
        "timeline", timeline(),
        "mix", operationCounts(),
        "tables",
            section("Tables", StreamText.TABLE_HEADINGS, StreamText.tableRows(summary))
                + section(
                    "Stale changes"
                        + part(
                            summary.staleExamples().size(),
                            StreamText.total(summary, TableSummary::stale),
                            "first"),
                    StreamText.STALE_HEADINGS,
                    StreamText.staleRows(summary))
                + section(
                    "Records that could not be read",
                    List.of("count", "reason"),
                    summary.undecodable().entrySet().stream()
                        .map(e -> Printer.row(e.getValue(), e.getKey()))
                        .toList())
                + matches.keySet().stream().map(this::matched).collect(joining()));
  }

  private Stream<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (!period.isEmpty()) {
      warnings.add("This report covers only the changes " + period + ".");
    }
    if (StreamText.unreadable(summary) > 0) {
      warnings.add(
          "Records that could not be read: %s of %s. The reasons are below."
              .formatted(
                  Printer.cell(StreamText.unreadable(summary)), Printer.cell(summary.records())));
    }
    return Stream.concat(warnings.stream(), StreamText.keylessWarnings(summary).stream());
  }

  /** Ends the heading of a list that is cut short. */
  private static String part(long shown, long all, String which) {
    return shown < all ? " (the %s %d of %s)".formatted(which, shown, Printer.cell(all)) : "";
  }

  private static String figure(String label, Object number) {
    return "<div><b>%s</b>%s</div>".formatted(text(number), label);
  }

  private String timeline() {
    List<StreamSummary.Period> periods = summary.timeline();
    if (periods.isEmpty()) {
      return "<p>The changes have no source times.</p>";
    }
    long peak = periods.stream().mapToLong(period -> sum(period.operations())).max().orElse(1);
    return "<div class=\"columns\">%s</div><p class=\"axis\"><span>%s</span><span>%s to a column, peak %s</span><span>%s</span></p>"
        .formatted(
            periods.stream()
                .map(
                    p ->
                        "<div title=\"%s: %s\">%s</div>"
                            .formatted(
                                p.start(), text(sum(p.operations())), stack(p.operations(), peak)))
                .collect(joining()),
            periods.get(0).start(),
            StreamText.length(periods.get(0).length()),
            text(peak),
            periods.get(periods.size() - 1).start().plus(periods.get(0).length()));
  }

  private String operationCounts() {
    long peak = summary.tables().values().stream().mapToLong(TableSummary::changes).max().orElse(1);
    return summary.tables().entrySet().stream()
        .sorted(Comparator.comparing(table -> -table.getValue().changes()))
        .limit(TABLES_CHARTED)
        .map(
            t ->
                "<span>%s</span><div>%s</div><span>%s</span>"
                    .formatted(
                        text(t.getKey()),
                        stack(t.getValue().operations(), peak),
                        text(t.getValue().changes())))
        .collect(joining());
  }

  private static String stack(Map<Operation, Long> operations, long peak) {
    return operations.entrySet().stream()
        .map(
            op ->
                String.format(
                    Locale.ROOT,
                    "<i class=\"%s\" style=\"flex-basis:%.2f%%\"></i>",
                    Printer.word(op.getKey()),
                    100.0 * op.getValue() / peak))
        .collect(joining());
  }

  private static long sum(Map<Operation, Long> operations) {
    return operations.values().stream().mapToLong(Long::longValue).sum();
  }

  private String matched(String name) {
    String heading =
        "Changes that match %s: %s".formatted(name, Printer.cell(summary.matches().get(name)));
    List<Seen> first = requireNonNull(matches.get(name));
    return first.isEmpty()
        ? "<h2>" + text(heading) + "</h2>"
        : section(
            heading + part(first.size(), summary.matches().getOrDefault(name, 0L), "first"),
            List.of("at", "table", "key", "operation", "row"),
            first.stream()
                .map(
                    s ->
                        Printer.row(
                            s.position(),
                            s.change().table(),
                            s.change().key().id(),
                            s.change().operation(),
                            StreamText.json(s.change().row())))
                .toList());
  }

  private static String section(
      String heading, List<String> headings, List<List<@Nullable Object>> rows) {
    return rows.isEmpty()
        ? ""
        : "<h2>%s</h2><div class=\"wide\" tabindex=\"0\"><table><tr>%s</tr>%s</table></div>"
            .formatted(
                text(heading),
                IntStream.range(0, headings.size())
                    .mapToObj(i -> cell("th", headings.get(i), rows.get(0).get(i)))
                    .collect(joining()),
                rows.stream()
                    .map(
                        row ->
                            row.stream()
                                .map(value -> cell("td", value, value))
                                .collect(joining("", "<tr>", "</tr>")))
                    .collect(joining("\n")));
  }

  private static String cell(String tag, @Nullable Object value, @Nullable Object like) {
    return "<%1$s%2$s>%3$s</%1$s>"
        .formatted(tag, like instanceof Number ? " class=\"number\"" : "", text(value));
  }

  private static String text(@Nullable Object value) {
    return StringEscapeUtils.escapeXml11(Printer.cell(value));
  }
}
