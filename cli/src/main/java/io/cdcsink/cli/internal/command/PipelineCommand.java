package io.cdcsink.cli.internal.command;

import io.cdcsink.CdcPipeline;
import io.cdcsink.cli.internal.status.ListenAddress;
import io.cdcsink.pipelinefile.PipelineFile;
import java.nio.file.Path;
import java.util.regex.Pattern;
import picocli.CommandLine.Parameters;

/** A command about the pipeline in a file. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public abstract class PipelineCommand extends BaseCommand {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./:@+-]+");

  @Parameters(index = "0", paramLabel = "PIPELINE.yaml", description = "The pipeline file.")
  private Path file;

  /** Reads a file and checks its {@code listen}, so that every command refuses the same files. */
  public static PipelineFile read(Path file) {
    PipelineFile read = PipelineFile.read(file);
    ListenAddress.in(read.settings());
    return read;
  }

  protected final Path file() {
    return file;
  }

  protected final PipelineFile pipelineFile() {
    return read(file);
  }

  protected final CdcPipeline pipeline() {
    return pipelineFile().build();
  }

  @Override
  protected final String explain(RuntimeException error) {
    return withFileName(super.explain(error));
  }

  /** Puts the file's name in the commands that a message advises, so that they can be pasted. */
  protected final String withFileName(String message) {
    String name = file.toString();
    String word =
        PLAIN_WORD.matcher(name).matches() ? name : "'" + name.replace("'", "'\\''") + "'";
    return message.replace("PIPELINE.yaml", word);
  }
}
