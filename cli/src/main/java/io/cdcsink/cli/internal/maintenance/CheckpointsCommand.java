package io.cdcsink.cli.internal.maintenance;

import io.cdcsink.change.Row;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.operations.Acceptance;
import io.cdcsink.operations.Checkpoints;
import io.cdcsink.pipelinefile.internal.settings.Flags;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** {@code cdcsink checkpoints}. */
@Command(
    name = "checkpoints",
    description = "Shows or moves a pipeline's checkpoints.",
    subcommands = {
      CheckpointsCommand.Show.class,
      CheckpointsCommand.Reset.class,
      CheckpointsCommand.Accept.class
    })
public final class CheckpointsCommand {
  private CheckpointsCommand() {}

  @Command(name = "show", description = "Shows where each partition stands.")
  static final class Show extends PipelineCommand {
    @Override
    protected int run(Printer out) {
      List<Row> partitions =
          Checkpoints.of(pipeline()).show().stream().map(Show::describe).toList();
      out.result(
          "done",
          Row.empty().with("partitions", partitions.stream().map(Row::toMap).toList()),
          () ->
              out.table(
                  List.of("partition", "checkpoint", "first", "end", "lag", "sinks", "problem"),
                  partitions.stream()
                      .map(
                          p ->
                              Printer.row(
                                  p.get("partition"),
                                  p.get("offset"),
                                  p.get("first"),
                                  p.get("end"),
                                  p.get("lag"),
                                  p.get("sinks"),
                                  p.get("problem")))
                      .toList()));
      return ExitCode.OK;
    }

    private static Row describe(Checkpoints.Standing standing) {
      Checkpoint checkpoint = standing.checkpoint();
      Long next =
          checkpoint == null ? standing.first() : Long.valueOf(checkpoint.position().offset());
      Long end = standing.end();
      return Row.empty()
          .with("partition", standing.partition())
          .with("offset", checkpoint == null ? null : next)
          .with("cursor", checkpoint == null ? null : checkpoint.position().cursor())
          .with("first", standing.first())
          .with("end", end)
          .with("lag", next == null || end == null ? null : Math.max(0, end - next))
          .with("sinks", checkpoint == null ? null : checkpoint.sinks())
          .with("problem", standing.problem());
    }
  }

  @Command(
      name = "reset",
      description =
          "Shows how the checkpoints would move, and with --yes moves them. It refuses while the pipeline runs.")
  @SuppressWarnings("NullAway.Init") // picocli sets the fields
  static final class Reset extends PipelineCommand {
    @Option(
        names = "--to",
        required = true,
        paramLabel = "WHERE",
        description = "beginning, end, or a time such as 2026-03-02T08:15:00Z.")
    private String to;

    @Option(names = "--yes", description = "Move them.")
    private boolean yes;

    @Override
    protected int run(Printer out) {
      Checkpoints checkpoints = Checkpoints.of(pipeline());
      var reset =
          switch (to.toLowerCase(Locale.ROOT)) {
            case "beginning" -> checkpoints.resetToBeginning();
            case "end" -> checkpoints.resetToEnd();
            default -> checkpoints.resetTo(Flags.time(to));
          };
      List<Checkpoints.Move> moves = yes ? reset.run() : reset.preview();
      out.result(
          yes ? "done" : "preview", Row.empty().with("moves", moves), () -> print(moves, out));
      return ExitCode.OK;
    }

    private void print(List<Checkpoints.Move> moves, Printer out) {
      out.table(
          List.of("partition", "from", "to", "effect"),
          moves.stream()
              .map(
                  move ->
                      Printer.row(
                          move.partition(),
                          move.from(),
                          move.to(),
                          move.takesSnapshot()
                              ? "takes a new snapshot"
                              : effect(move.from(), move.to())))
              .toList());
      out.line(
          yes ? "%nThe checkpoints were moved." : "%nNothing was changed. Add --yes to move them.");
    }

    private static String effect(@Nullable Long from, @Nullable Long to) {
      if (from == null || to == null) {
        return to == null ? "starts from the top" : "starts there";
      }
      String records = Printer.cell(Math.abs(to - from));
      return to > from
          ? "SKIPS " + records + ", which no sink will get"
          : "reads " + records + " again";
    }
  }

  @Command(
      name = "accept",
      description =
          "Goes on from here after a sink was added, settings changed or a copy lost rows. Without"
              + " --yes it only shows what it would accept. It refuses while the pipeline runs.")
  static final class Accept extends PipelineCommand {
    @Option(names = "--sink", paramLabel = "NAME", description = "For this sink alone.")
    private @Nullable String sink;

    @Option(names = "--yes", description = "Accept it.")
    private boolean yes;

    @Override
    protected int run(Printer out) {
      Checkpoints checkpoints = Checkpoints.of(pipeline());
      Acceptance acceptance = sink == null ? checkpoints.accept() : checkpoints.accept(sink);
      List<Acceptance.Accepted> accepted = yes ? acceptance.run() : acceptance.preview();
      out.result(
          yes ? "done" : "preview",
          Row.empty().with("accepted", accepted),
          () -> print(accepted, out));
      return ExitCode.OK;
    }

    private void print(List<Acceptance.Accepted> accepted, Printer out) {
      if (accepted.isEmpty()) {
        out.line("There is nothing to accept.");
        return;
      }
      out.table(
          List.of("partition", "sink", "accepts"),
          accepted.stream().map(a -> Printer.row(a.partition(), a.sink(), a.what())).toList());
      out.line(
          yes
              ? "%nThe next run goes on from the same positions, with the copies as they are."
              : "%nNothing was changed. Add --yes to go on with the copies as they are.");
    }
  }
}
