package io.cdcsink.cli.internal.run;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.cli.internal.status.ListenAddress;
import io.cdcsink.cli.internal.status.StatusServer;
import io.cdcsink.failure.CdcException;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** {@code cdcsink run}. */
@Command(
    name = "run",
    description =
        "Runs a pipeline until its source ends, or until Ctrl-C or SIGTERM drains and stops it.")
public final class RunCommand extends PipelineCommand {
  private static final String COUNTS = " %10s %10s %11s %9s %9s %9s %14s";

  @Option(
      names = "--listen",
      paramLabel = "[HOST:]PORT",
      converter = AddressConverter.class,
      description =
          "Where to serve the status page, /metrics and /health, or off. Default: the file's"
              + " \"listen\", or else 127.0.0.1:9464, or a free port if that is taken.")
  private @Nullable ListenAddress listen;

  @Override
  protected int run(Printer out) {
    var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    PipelineFile file = pipelineFile();
    CdcPipeline pipeline = file.configure(builder -> builder.metrics(metrics)).build();
    Optional<StatusServer> server =
        bind(requireNonNullElse(listen, ListenAddress.in(file.settings())));
    RunningPipeline running = pipeline.start();
    return GracefulExit.around(
        running::stop,
        () -> {
          try (StatusServer status = server.orElse(null)) {
            if (status != null) {
              status.serve(pipeline, running, metrics, this::withFileName);
              out.note("Status page: " + status.url());
            }
            int exitCode = awaitEnd(running, out);
            server.ifPresent(StatusServer::showEnd);
            return exitCode;
          }
        });
  }

  private static Optional<StatusServer> bind(ListenAddress address) {
    try {
      return StatusServer.at(address);
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private int awaitEnd(RunningPipeline running, Printer out) {
    Disposable progress = RunProgress.show(running, out);
    String failure =
        running
            .completion()
            .then(Mono.<String>empty())
            .onErrorResume(CdcException.class, e -> Mono.just(explain(e)))
            .block();
    progress.dispose();
    RunSummary summary = running.summary();
    out.result(
        failure == null ? "done" : "failed",
        Row.empty()
            .with("error", failure)
            .with("records", summary.records())
            .with("skipped", summary.skipped())
            .with("elapsedMillis", summary.elapsed().toMillis())
            .with("sinks", summary.sinks()),
        () -> {
          if (failure == null || summary.records() > 0) {
            print(summary, out);
          }
        });
    if (failure != null) {
      out.complain(failure);
    }
    out.flush(); // after a signal, the process halts as soon as this method returns
    return failure == null ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static void print(RunSummary summary, Printer out) {
    String seconds = String.format(Locale.ROOT, "%.1f", summary.elapsed().toMillis() / 1000.0);
    out.line(
        "Read %s records in %s s; %s held no row change.%n",
        summary.records(), seconds, summary.skipped());
    Map<String, SinkSummary> sinks = summary.sinks();
    String row =
        "%-"
            + sinks.keySet().stream().mapToInt(String::length).reduce(4, Math::max)
            + "s "
            + COUNTS;
    out.line(
        row,
        "sink",
        "read",
        "applied",
        "superseded",
        "replayed",
        "stale",
        "filtered",
        "dead-lettered");
    sinks.forEach(
        (name, s) ->
            out.line(
                row,
                name,
                s.read(),
                s.applied(),
                s.superseded(),
                s.replayed(),
                s.stale(),
                s.filtered(),
                s.deadLettered()));
    sinks.forEach(
        (name, s) -> {
          if (s.unfinished() > 0) {
            out.line("%s left %s unfinished, to be read again.", name, s.unfinished());
          }
        });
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
