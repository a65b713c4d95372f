package io.cdcsink.cli.internal.maintenance;

import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.operations.Sweep;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** {@code cdcsink sweep}. */
@Command(
    name = "sweep",
    description =
        "Lists the rows that were deleted while no connector was reading, as a later snapshot in the log shows. With --yes it removes them for good.")
public final class SweepCommand extends PipelineCommand {
  @Option(names = "--yes", description = "Remove the rows. Without it, nothing changes.")
  private boolean yes;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "Sweep only this table. Repeatable.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--rows-per-second",
      paramLabel = "N",
      description = "Remove no faster than this.")
  private long rowsPerSecond = Long.MAX_VALUE;

  @Override
  protected int run(Printer out) {
    Sweep sweep = Sweep.of(pipeline()).rowsPerSecond(rowsPerSecond).progress(out);
    tables.forEach(sweep::table);
    Sweep.Report report = yes ? sweep.remove() : sweep.list();
    out.result(
        !yes ? "listed" : report.isComplete() ? "done" : "incomplete",
        Row.empty()
            .with("records", report.records())
            .with("rows", report.rows())
            .with("tables", report.tables())
            .with("caveats", report.caveats()),
        () -> print(report, out));
    return report.isComplete() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private void print(Sweep.Report report, Printer out) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    report
        .tables()
        .forEach(
            (table, found) ->
                rows.add(Printer.row(table, found.inSnapshot(), found.rows(), found.failed())));
    out.table(List.of("table", "in the snapshot", "deleted", "failed"), rows);
    out.line("");
    report
        .tables()
        .forEach(
            (table, found) -> {
              if (found.rows() > 0) {
                out.line(
                    "%s: %s%s",
                    table,
                    String.join(", ", found.keys()),
                    found.rows() > found.keys().size() ? ", ..." : "");
              }
            });
    report.caveats().forEach(caveat -> out.line("%s", caveat));
    if (report.rows() == 0) {
      out.line("There is nothing to sweep.");
    } else if (!yes) {
      out.line(
          "Nothing was changed. If the snapshot was not filtered, add --yes to remove these %s rows for good.",
          report.rows());
    } else if (report.isComplete()) {
      out.line("Removed %s rows.", report.rows());
    } else {
      out.line(
          "A sink refused to remove some rows, as for a foreign key. Run the sweep again once that is mended.");
    }
  }
}
