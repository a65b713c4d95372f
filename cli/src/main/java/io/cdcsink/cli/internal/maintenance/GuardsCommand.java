package io.cdcsink.cli.internal.maintenance;

import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.operations.Guards;
import io.cdcsink.sink.Guard;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cdcsink guards}. */
@Command(
    name = "guards",
    description = "Shows or clears the versions that the copies remember.",
    subcommands = {GuardsCommand.Show.class, GuardsCommand.Clear.class})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class GuardsCommand {
  private GuardsCommand() {}

  private abstract static class TableCommand extends PipelineCommand {
    @Parameters(index = "1", paramLabel = "TABLE", description = "Such as orders or public.orders.")
    String table;

    @Option(names = "--sink", paramLabel = "NAME", description = "Only this sink.")
    private @Nullable String sink;

    Guards guards() {
      Guards all = Guards.of(pipeline());
      return sink == null ? all : all.sink(sink);
    }
  }

  @Command(
      name = "show",
      description = "Shows what each sink knows of one key, and so which changes it skips.")
  static final class Show extends TableCommand {
    @Parameters(
        index = "2",
        paramLabel = "KEY",
        description = "Its value; for several columns, their values joined by colons.")
    private String key;

    @Override
    protected int run(Printer out) {
      Map<String, Guards.KeyState> states = guards().show(table, key);
      Map<String, Object> json = new LinkedHashMap<>();
      states.forEach(
          (sink, state) ->
              json.put(
                  sink,
                  Row.empty()
                      .with("hasRow", state.hasRow())
                      .with("guard", toJson(state.guard()))
                      .with("truncate", toJson(state.floor()))
                      .toMap()));
      out.result(
          "done",
          Row.empty().with("sinks", json),
          () -> states.forEach((sink, state) -> print(sink, state, out)));
      return ExitCode.OK;
    }

    private static @Nullable Object toJson(@Nullable Guard guard) {
      return guard == null
          ? null
          : Row.empty()
              .with("version", guard.version().toString())
              .with("sourceTime", guard.sourceTime())
              .with("deleted", guard.deleted())
              .toMap();
    }

    private static void print(String sink, Guards.KeyState state, Printer out) {
      Guard guard = state.guard();
      Guard floor = state.floor();
      out.line("%s: %s", sink, state.hasRow() ? "has the row" : "has no row");
      if (guard != null) {
        out.line(
            "  %s at version %s, source time %s",
            guard.deleted() ? "deleted" : "written", guard.version(), guard.sourceTime());
      }
      if (floor != null) {
        out.line(
            "  table truncated at version %s, source time %s", floor.version(), floor.sourceTime());
      }
      out.line(
          guard == null && floor == null
              ? "  no guard, so any version is accepted"
              : "  a change with a lower version is skipped");
    }
  }

  @Command(
      name = "clear",
      description =
          "With --yes, removes a table's guards and tombstones, and leaves its rows. It refuses while the pipeline runs.")
  static final class Clear extends TableCommand {
    @Option(names = "--yes", description = "Remove them.")
    private boolean yes;

    @Override
    protected int run(Printer out) {
      Guards guards = guards();
      String name = yes ? guards.clear(table).toString() : table;
      out.result(
          yes ? "done" : "preview",
          Row.empty().with("table", name).with("sinks", guards.sinks()),
          () ->
              out.line(
                  yes
                      ? "Removed the guards of %s in %s. Reset the checkpoints to the beginning to make them again."
                      : "This would remove the guards of %s in %s, after which a replay can roll its rows back. Add --yes to do it.",
                  name,
                  String.join(", ", guards.sinks())));
      return ExitCode.OK;
    }
  }
}
