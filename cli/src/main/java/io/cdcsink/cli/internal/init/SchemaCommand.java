package io.cdcsink.cli.internal.init;

import io.cdcsink.cli.internal.command.BaseCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.pipelinefile.PipelineFile;
import picocli.CommandLine.Command;

/** {@code cdcsink schema}. Its output is JSON, with {@code --json} or without. */
@Command(
    name = "schema",
    description = "Prints the pipeline file's JSON Schema, with the keys of your own jars.")
public final class SchemaCommand extends BaseCommand {
  @Override
  protected int run(Printer out) {
    PipelineFile.jsonSchema().lines().forEach(line -> out.line("%s", line));
    return 0;
  }
}
