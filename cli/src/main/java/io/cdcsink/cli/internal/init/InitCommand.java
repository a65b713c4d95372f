package io.cdcsink.cli.internal.init;

import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.BaseCommand;
import io.cdcsink.cli.internal.command.Printer;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code cdcsink init}. */
@Command(
    name = "init",
    description = "Reads a database's catalog, and prints a pipeline file that copies its tables.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class InitCommand extends BaseCommand {
  @Option(
      names = "--from",
      required = true,
      paramLabel = "URL",
      description = "The source: postgresql://, mysql:// or mariadb://.")
  private String from;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "URL",
      description =
          "A destination: postgresql://, redis://, kafka://, http(s):// for Elasticsearch or"
              + " OpenSearch, or KIND+URL such as opensearch+https://. May be repeated.")
  private List<String> to;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      split = ",",
      description = "Only these tables. Default: all that can be copied.")
  private List<String> tables = new ArrayList<>();

  @Override
  protected int run(Printer out) {
    var file = new StarterFile(from, to, tables, System.getenv());
    List<String> lines = file.lines();
    out.result(
        "done",
        Row.empty()
            .with("file", String.join("\n", lines) + "\n")
            .with("variables", file.variables()),
        () -> lines.forEach(line -> out.line("%s", line)));
    if (!file.variables().isEmpty()) {
      out.note(
          "The file holds no password. Before you use it, export "
              + String.join(" and ", file.variables())
              + ".");
    }
    return 0;
  }
}
