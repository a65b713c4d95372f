package io.cdcsink.cli.internal.commands;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.cli.internal.status.ListenAddress;
import io.cdcsink.cli.internal.status.StatusServer;
import io.cdcsink.config.ConfigException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.pipelinefile.PipelineFile;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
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
public final class RunCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "PIPELINE.yaml", description = "The pipeline file.")
  private Path file;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  @Option(
      names = "--listen",
      paramLabel = "[HOST:]PORT",
      converter = AddressConverter.class,
      description =
          "Where to serve the status page, /metrics and /health, or off. Default: the file's"
              + " \"listen\", or else 127.0.0.1:9464, or a free port if that is taken.")
  private @Nullable ListenAddress listen;

  @Override
  public Integer call() {
    PrintWriter err = spec.commandLine().getErr();
    var report = new Report(spec.commandLine().getOut(), err, json);
    var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    CdcPipeline pipeline;
    Optional<StatusServer> server;
    try {
      PipelineFile read = PipelineFile.read(file);
      pipeline = read.configure(builder -> builder.metrics(metrics)).build();
      server = StatusServer.at(requireNonNullElse(listen, ListenAddress.in(read.settings())));
    } catch (ConfigException | IOException e) {
      report.invalid(String.valueOf(e.getMessage()));
      return ExitCode.USAGE;
    }
    RunningPipeline running = pipeline.start();
    return GracefulExit.around(
        running::stop,
        () -> {
          try (StatusServer status = server.orElse(null)) {
            if (status != null) {
              status.serve(running, metrics);
              err.println("Status page: " + status.url());
              err.flush();
            }
            return follow(running, report);
          }
        });
  }

  private int follow(RunningPipeline running, Report report) {
    Disposable progress = RunProgress.show(running, spec.commandLine().getErr());
    CdcException failure =
        running
            .completion()
            .then(Mono.<CdcException>empty())
            .onErrorResume(CdcException.class, Mono::just)
            .block();
    progress.dispose();
    report.ended(running.summary(), failure == null ? null : Advice.of(failure, file));
    return failure == null ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  static final class AddressConverter implements CommandLine.ITypeConverter<ListenAddress> {
    @Override
    public ListenAddress convert(String text) {
      try {
        return ListenAddress.parse(text);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    }
  }
}
