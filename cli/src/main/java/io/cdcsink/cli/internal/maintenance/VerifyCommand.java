package io.cdcsink.cli.internal.maintenance;

import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.Verify;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.Validate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** {@code cdcsink verify}. */
@Command(
    name = "verify",
    description =
        "Compares each copy's rows with the log up to the checkpoint, or with the source database. Exits with 1 if wrong rows are left.")
public final class VerifyCommand extends PipelineCommand {

  @Option(
      names = "--against",
      paramLabel = "log|source",
      description = "Default: the log, or the source database if there is no log to read again.")
  private String against = "log";

  @Option(
      names = "--rows-per-second",
      paramLabel = "N",
      description = "Compare no faster than this.")
  private long rowsPerSecond = Long.MAX_VALUE;

  @Option(names = "--sink", paramLabel = "NAME", description = "Check only this sink. Repeatable.")
  private List<String> sinks = new ArrayList<>();

  @Option(
      names = "--repair",
      description = "Write missing and different rows again, through their guards.")
  private boolean repair;

  @Option(names = "--remove-extra", description = "Remove the rows that should not be there.")
  private boolean removeExtra;

  @Override
  protected int run(Printer out) {
    Validate.isTrue(against.matches("(?i)log|source"), "--against takes log or source");
    Verify verify = Verify.of(pipeline()).rowsPerSecond(rowsPerSecond).progress(out);
    if (against.equalsIgnoreCase("source")) {
      verify.againstSource();
    }
    sinks.forEach(verify::sink);
    if (repair) {
      verify.repair();
    }
    if (removeExtra) {
      verify.removeExtra();
    }
    Verification found = verify.run();
    out.result(
        found.isClean() ? "done" : "different",
        Row.empty()
            .with("records", found.records())
            .with("sinks", found.copies())
            .with("caveats", found.caveats()),
        () -> print(found, out));
    return found.isClean() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private void print(Verification found, Printer out) {
    out.line("Read %s records.%n", found.records());
    List<List<@Nullable Object>> rows = new ArrayList<>();
    found
        .copies()
        .forEach(
            (sink, c) ->
                rows.add(
                    Printer.row(
                        sink,
                        c.expected(),
                        c.missing(),
                        c.different(),
                        c.extra(),
                        c.repaired(),
                        c.inFlight(),
                        c.expired(),
                        c.unjudged())));
    out.table(
        List.of(
            "sink",
            "expected",
            "missing",
            "different",
            "extra",
            "repaired",
            "in flight",
            "expired",
            "unjudged"),
        rows);
    List<List<@Nullable Object>> examples = new ArrayList<>();
    found
        .copies()
        .forEach(
            (sink, copy) ->
                copy.examples()
                    .forEach(
                        e ->
                            examples.add(
                                Printer.row(
                                    sink,
                                    e.kind(),
                                    e.table(),
                                    e.key(),
                                    String.join(", ", e.columns())))));
    if (!examples.isEmpty()) {
      out.line("");
      out.table(List.of("sink", "example", "table", "key", "columns"), examples);
    }
    out.line("");
    found.caveats().forEach(caveat -> out.line("%s", caveat));
    long left = found.copies().values().stream().mapToLong(Verification.CopyReport::left).sum();
    if (left == 0) {
      out.line(examples.isEmpty() ? "No wrong row was found." : "Every wrong row was put right.");
    } else {
      out.line(
          "Wrong rows: %s.%s%s",
          left,
          repair ? "" : " --repair writes missing and different ones again.",
          removeExtra ? "" : " --remove-extra removes extra ones.");
    }
  }
}
