package io.cdcsink.cli.internal.maintenance;

import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.operations.Rebuild;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** {@code cdcsink rebuild}. */
@Command(
    name = "rebuild",
    description =
        "Fills a new index or table beside the running pipeline, catches up, verifies it, and swaps the alias or the name. The old one is kept. After a kill it goes on where it was.")
public final class RebuildCommand extends PipelineCommand {
  @Option(
      names = "--sink",
      paramLabel = "NAME",
      required = true,
      description = "The sink to rebuild.")
  private String sink = "";

  @Option(
      names = "--into",
      paramLabel = "TARGET",
      required = true,
      description = "The new index or table, or a template such as {table}_v2.")
  private String into = "";

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "Rebuild only this table. Repeatable.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--rows-per-second", paramLabel = "N", description = "Fill no faster than this.")
  private long rowsPerSecond = Long.MAX_VALUE;

  @Override
  protected int run(Printer out) {
    Rebuild rebuild = Rebuild.of(pipeline(), sink, into).rowsPerSecond(rowsPerSecond).progress(out);
    tables.forEach(rebuild::table);
    Rebuild.Report report = rebuild.run();
    List<String> notes = report.notes().stream().map(this::withFileName).toList();
    out.result(
        "done",
        Row.empty().with("rows", report.rows()).with("notes", notes),
        () -> {
          out.line("Rebuilt %s rows.", report.rows());
          notes.forEach(note -> out.line("%s", note));
        });
    return ExitCode.OK;
  }
}
