package io.cdcsink.cli.internal.check;

import io.cdcsink.change.Row;
import io.cdcsink.check.Finding;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.config.ConfigException;
import io.cdcsink.operations.Check;
import io.cdcsink.pipelinefile.PipelineFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code cdcsink check}. */
@Command(
    name = "check",
    description =
        "Reports all that would stop a run or lose data, each with its cure. Changes nothing.")
public final class CheckCommand extends PipelineCommand {
  @Option(
      names = "--connector",
      paramLabel = "FILE",
      description = "Also checks a Debezium connector's JSON or properties.")
  private @Nullable Path connector;

  @Override
  protected int run(Printer out) {
    List<Finding> findings =
        findings().stream().sorted(Comparator.comparing(Finding::kind)).toList();
    long problems = findings.stream().filter(Finding::isProblem).count();
    List<Map<String, @Nullable Object>> asJson =
        findings.stream()
            .map(
                finding ->
                    Row.empty()
                        .with("kind", Printer.word(finding.kind()))
                        .with("subject", finding.subject())
                        .with("message", withFileName(finding.message()))
                        .toMap())
            .toList();
    out.result(
        problems == 0 ? "done" : "failed",
        Row.empty().with("problems", problems).with("findings", asJson),
        () -> print(out, findings, problems));
    return problems == 0 ? 0 : 1;
  }

  private List<Finding> findings() {
    List<String> mistakes = new ArrayList<>();
    try {
      Check check = Check.of(pipeline());
      return (connector == null ? check : check.withConnector(connector)).run();
    } catch (ConfigException e) {
      if (!Files.exists(file())) {
        throw e;
      }
      mistakes.addAll(PipelineFile.mistakes(file(), System.getenv()));
      if (!mistakes.contains(e.getMessage())) {
        mistakes.add(0, e.getMessage());
      }
    }
    List<Finding> findings = new ArrayList<>();
    mistakes.forEach(mistake -> findings.add(Finding.problem(mistake).about("the file")));
    findings.add(
        Finding.notChecked("Its servers are asked once the file is right.").about("the pipeline"));
    if (connector != null) {
      findings.addAll(Check.connector(connector));
    }
    return findings;
  }

  private void print(Printer out, List<Finding> findings, long problems) {
    for (Finding finding : findings) {
      out.line(
          "%s %s:",
          switch (finding.kind()) {
            case PROBLEM -> "Problem in";
            case ADVICE -> "Advice for";
            case NOT_CHECKED -> "Not checked in";
          },
          finding.subject());
      withFileName(finding.message()).lines().forEach(line -> out.line("  %s", line));
      out.line("");
    }
    out.line(
        problems == 0 ? "No problem found." : problems == 1 ? "1 problem." : "%s problems.",
        problems);
  }
}
