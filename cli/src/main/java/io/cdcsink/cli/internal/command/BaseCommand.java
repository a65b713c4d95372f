package io.cdcsink.cli.internal.command;

import io.cdcsink.config.ConfigException;
import io.cdcsink.failure.CdcException;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options and behaviour of every command: {@code --json}, progress, and exit statuses. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public abstract class BaseCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  /** Gives the exit status. An IllegalArgumentException is a mistake in the command. */
  protected abstract int run(Printer out);

  protected String explain(RuntimeException error) {
    return String.valueOf(error.getMessage());
  }

  @Override
  public final Integer call() {
    var out = new Printer(spec.commandLine().getOut(), spec.commandLine().getErr(), json);
    try {
      return run(out);
    } catch (ConfigException | IllegalArgumentException e) {
      out.error("invalid", explain(e));
      return ExitCode.USAGE;
    } catch (CdcException e) {
      out.error("failed", explain(e));
      return ExitCode.SOFTWARE;
    } finally {
      out.flush();
    }
  }
}
