package io.cdcsink.cli;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.cli.config.ConfigException;
import io.cdcsink.cli.config.PipelineFile;
import io.cdcsink.failure.CdcException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** {@code cdcsink run}. */
@Command(
    name = "run",
    description =
        "Runs a pipeline until its source ends, or until Ctrl-C or SIGTERM drains and stops it.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class RunCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "PIPELINE.yaml", description = "The pipeline file.")
  private Path file;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    var report = new Report(spec.commandLine().getOut(), spec.commandLine().getErr(), json);
    CdcPipeline pipeline;
    try {
      pipeline = PipelineFile.load(file, System.getenv());
    } catch (ConfigException e) {
      report.invalid(String.valueOf(e.getMessage()));
      return ExitCode.USAGE;
    }
    RunningPipeline running = pipeline.start();
    return GracefulExit.around(running::stop, () -> follow(running, report));
  }

  private int follow(RunningPipeline running, Report report) {
    Disposable progress = Progress.show(running, spec.commandLine().getErr());
    CdcException failure =
        running
            .completion()
            .then(Mono.<CdcException>empty())
            .onErrorResume(CdcException.class, Mono::just)
            .block();
    progress.dispose();
    report.ended(running.summary(), failure);
    return failure == null ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
