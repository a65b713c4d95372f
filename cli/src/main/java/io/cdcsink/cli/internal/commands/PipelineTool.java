package io.cdcsink.cli.internal.commands;

import io.cdcsink.CdcPipeline;
import io.cdcsink.pipelinefile.PipelineFile;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** A command about the pipeline in a file. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class PipelineTool extends Tool {
  @Parameters(index = "0", paramLabel = "PIPELINE.yaml", description = "The pipeline file.")
  private Path file;

  final CdcPipeline pipeline() {
    return PipelineFile.load(file, System.getenv());
  }

  @Override
  final String explain(RuntimeException error) {
    return Advice.of(error, file);
  }
}
