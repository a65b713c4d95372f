package io.cdcsink.cli.internal.inspect;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.BaseCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.operations.Inspect;
import io.cdcsink.operations.Inspection;
import io.cdcsink.operations.Inspection.Seen;
import io.cdcsink.pipelinefile.internal.settings.Flags;
import io.cdcsink.shape.Mappings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.commons.lang3.Validate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cdcsink inspect}. */
@Command(
    name = "inspect",
    sortOptions = false,
    description = "Says what is in a topic or a file. It writes nothing there and joins no group.")
public final class InspectCommand extends BaseCommand {
  private static final int MATCHES_SHOWN = 5;

  @Mixin private StreamOptions stream = new StreamOptions();

  @Option(names = "--from", paramLabel = "TIME", description = "Such as 2026-03-02T08:15:00Z.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "Up to just before this.")
  private @Nullable String to;

  @Option(
      names = "--match",
      paramLabel = "NAME=CEL",
      description = "Counts the changes that meet an expression. Repeatable.")
  private Map<String, String> conditions = new LinkedHashMap<>();

  @Option(
      names = "--redact",
      split = ",",
      paramLabel = "TABLE.COLUMN",
      description = "Shows tokens in place of its values. Repeatable.")
  private List<String> redacted = new ArrayList<>();

  @Option(names = "--html", paramLabel = "FILE", description = "Also writes a report with charts.")
  private @Nullable Path html;

  @ArgGroup(heading = "%nIn place of the summary, one of:%n")
  private Question question = new Question();

  static final class Question {
    @Option(names = "--history", paramLabel = "TABLE:KEY", description = "One key's changes.")
    private @Nullable String history;

    @Option(names = "--transaction", paramLabel = "ID", description = "One transaction's changes.")
    private @Nullable String transaction;

    @Option(names = "--rows", paramLabel = "TABLE", description = "A table's current rows.")
    private @Nullable String rows;

    @Option(
        names = "--orphans",
        paramLabel = "TABLE.COLUMNS=PARENT",
        description = "The rows whose parent is not in the stream.")
    private @Nullable String orphans;

    @Option(names = "--matches", paramLabel = "NAME", description = "All that a --match found.")
    private @Nullable String matches;

    /** Null if no question was asked. The flag is checked now, before the stream is read. */
    @Nullable BiConsumer<Inspection, Consumer<Seen>> prepare(Set<String> conditions) {
      if (history != null) {
        List<String> parts = halves(history, ":", "--history orders:42");
        return (found, visitor) -> found.history(parts.get(0), parts.get(1), visitor);
      } else if (orphans != null) {
        List<String> parts = halves(orphans, "=", "--orphans order_items.order_id=orders");
        String child = StreamOptions.tableOf(parts.get(0));
        List<String> columns = StreamOptions.columns(StreamOptions.columnOf(parts.get(0)));
        return (found, visitor) -> found.orphans(child, columns, parts.get(1), visitor);
      } else if (matches != null) {
        Validate.isTrue(conditions.contains(matches), "No --match is named %s", matches);
        return (found, visitor) -> found.matches(requireNonNull(matches), visitor);
      } else if (rows != null) {
        return (found, visitor) -> found.rows(requireNonNull(rows), visitor);
      }
      return transaction == null
          ? null
          : (found, visitor) -> found.transaction(requireNonNull(transaction), visitor);
    }

    private static List<String> halves(String text, String separator, String example) {
      Validate.isTrue(text.indexOf(separator) > 0, "Write that flag as in %s", example);
      return List.of(text.split(separator, 2));
    }
  }

  @Override
  protected int run(Printer out) {
    BiConsumer<Inspection, Consumer<Seen>> asked = question.prepare(conditions.keySet());
    if (html != null) {
      Validate.isTrue(!stream.reads(html), "--html would overwrite the input. Name another file");
      HtmlReport.checkMayWrite(html);
    }
    try (Inspection found = inspect().progress(out).run()) {
      redacted.forEach(column -> checkRedaction(found, column));
      Map<String, List<Seen>> matches = new LinkedHashMap<>();
      conditions.keySet().forEach(name -> matches.put(name, firstMatches(found, name)));
      if (html != null) {
        new HtmlReport(stream.title(), period(), found.summary(), matches).write(html);
      }
      var text = new StreamText(out);
      Row summary = StreamJson.of(found.summary(), matches);
      if (asked == null) {
        out.result("done", summary, () -> text.summary(found.summary(), matches));
      } else {
        boolean rowsOnly = question.rows != null || question.orphans != null;
        out.<Seen>results(
            summary,
            "changes",
            visitor -> asked.accept(found, visitor),
            StreamJson::of,
            rowsOnly ? text::row : text::change);
        out.text(text::sayIfNone);
        out.text(() -> text.sayWhatIsLeftOut(found.summary()));
      }
    }
    return ExitCode.OK;
  }

  private String period() {
    return ((from == null ? "" : "from " + from) + (to == null ? "" : " before " + to)).strip();
  }

  private Inspect inspect() {
    Inspect inspect = Inspect.of(stream.pipeline());
    Optional.ofNullable(from).map(Flags::time).ifPresent(inspect::from);
    Optional.ofNullable(to).map(Flags::time).ifPresent(inspect::to);
    conditions.forEach(
        (name, expression) -> inspect.match(name, Flags.condition(name, expression)));
    String secret = UUID.randomUUID().toString();
    redacted.forEach(
        column ->
            inspect.showing(
                Mappings.forTable(
                    StreamOptions.tableOf(column),
                    Mappings.redact(secret, StreamOptions.columnOf(column)))));
    return inspect;
  }

  /** A column whose name is misspelt, or changed by a mapping, would be shown in the clear. */
  private static void checkRedaction(Inspection found, String redaction) {
    String table = StreamOptions.tableOf(redaction);
    String column = StreamOptions.columnOf(redaction);
    List<String> names =
        found.summary().tables().keySet().stream()
            .filter(name -> FullNames.endsWith(name, table))
            .toList();
    Validate.isTrue(!names.isEmpty(), "The stream has no table %s to redact", table);
    Set<Boolean> hasColumn = new HashSet<>();
    try {
      names.forEach(name -> found.rows(name, row -> hasColumn.add(row.change().row().has(column))));
    } catch (SetupException wrongName) {
      throw new IllegalArgumentException(wrongName.getMessage(), wrongName);
    }
    Validate.isTrue(
        column.endsWith("?") || hasColumn.isEmpty() || hasColumn.contains(true),
        "No row of %s has a column %s to redact. Name it as it is after any rename",
        table,
        column);
  }

  private static List<Seen> firstMatches(Inspection found, String name) {
    List<Seen> first = new ArrayList<>();
    found.matches(
        name,
        seen -> {
          if (first.size() < MATCHES_SHOWN) {
            first.add(seen);
          }
        });
    return first;
  }
}
