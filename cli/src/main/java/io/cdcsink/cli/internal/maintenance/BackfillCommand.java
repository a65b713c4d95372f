package io.cdcsink.cli.internal.maintenance;

import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.operations.Backfill;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cdcsink backfill}. */
@Command(
    name = "backfill",
    description =
        "Fills copies from the source database, beside the running pipeline, and lifts the stop for an added sink or table, a changed pipeline, a lost copy or a gap in the log. After a kill it goes on where it was. Exits with 1 if rows failed.")
public final class BackfillCommand extends PipelineCommand {
  @Parameters(index = "1..*", paramLabel = "TABLE", description = "Fill only these tables.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--sink", paramLabel = "NAME", description = "Fill only this sink. Repeatable.")
  private List<String> sinks = new ArrayList<>();

  @Option(names = "--rows-per-second", paramLabel = "N", description = "Read no faster than this.")
  private long rowsPerSecond = Long.MAX_VALUE;

  @Override
  protected int run(Printer out) {
    Backfill backfill = Backfill.of(pipeline()).rowsPerSecond(rowsPerSecond).progress(out);
    tables.forEach(backfill::table);
    sinks.forEach(backfill::sink);
    Backfill.Report report = backfill.run();
    List<String> caveats = report.caveats().stream().map(this::withFileName).toList();
    out.result(
        report.isComplete() ? "done" : "incomplete",
        Row.empty()
            .with("rows", report.rows())
            .with("sinks", report.sinks())
            .with("liftedStop", report.liftedStop())
            .with("caveats", caveats),
        () -> print(report, caveats, out));
    return report.isComplete() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static void print(Backfill.Report report, List<String> caveats, Printer out) {
    out.line("Read %s rows.%n", report.rows());
    List<List<@Nullable Object>> rows = new ArrayList<>();
    report
        .sinks()
        .forEach(
            (sink, c) ->
                rows.add(Printer.row(sink, c.written(), c.removed(), c.busy(), c.failed())));
    out.table(List.of("sink", "written", "removed", "busy", "failed"), rows);
    out.line("");
    caveats.forEach(caveat -> out.line("%s", caveat));
    if (!report.isComplete()) {
      out.line("Some rows failed. Mend the cause, and run the backfill again.");
    }
    if (report.liftedStop() || report.isComplete()) {
      out.line(
          report.liftedStop()
              ? "The backfill is finished, and the pipeline can be started."
              : "The backfill is finished.");
    }
  }
}
