package io.cdcsink.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.cli.internal.check.CheckCommand;
import io.cdcsink.cli.internal.init.InitCommand;
import io.cdcsink.cli.internal.init.SchemaCommand;
import io.cdcsink.cli.internal.inspect.InspectCommand;
import io.cdcsink.cli.internal.maintenance.BackfillCommand;
import io.cdcsink.cli.internal.maintenance.CheckpointsCommand;
import io.cdcsink.cli.internal.maintenance.DeadLettersCommand;
import io.cdcsink.cli.internal.maintenance.GuardsCommand;
import io.cdcsink.cli.internal.maintenance.RebuildCommand;
import io.cdcsink.cli.internal.maintenance.SweepCommand;
import io.cdcsink.cli.internal.maintenance.VerifyCommand;
import io.cdcsink.cli.internal.run.RunCommand;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. */
@Command(
    name = "cdcsink",
    description = "Keeps copies of a database correct from its change stream.",
    subcommands = {
      InitCommand.class,
      CheckCommand.class,
      RunCommand.class,
      InspectCommand.class,
      VerifyCommand.class,
      BackfillCommand.class,
      RebuildCommand.class,
      SweepCommand.class,
      DeadLettersCommand.class,
      CheckpointsCommand.class,
      GuardsCommand.class,
      SchemaCommand.class
    },
    mixinStandardHelpOptions = true,
    versionProvider = Main.JarVersion.class,
    scope = CommandLine.ScopeType.INHERIT,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:done",
      "1:it failed, or left wrong rows or dead letters",
      "2:bad usage or configuration"
    })
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main()).setOut(new PrintWriter(System.out, true, UTF_8));
  }

  static final class JarVersion implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "cdcsink "
            + requireNonNullElse(
                Main.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
