package io.cdcsink.pipelinefile;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.config.Section;
import io.cdcsink.pipelinefile.internal.settings.DeclaredKeys;
import io.cdcsink.pipelinefile.internal.settings.PipelineSettings;
import io.cdcsink.sink.Sink;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Makes a pipeline from a YAML file, with the sinks, sources, formats and checkpoint stores that
 * are on the class path. Loading connects to nothing, and throws a {@link
 * io.cdcsink.config.ConfigException} at the first mistake. An instance is not safe to share between
 * threads.
 *
 * <pre>{@code
 * CdcPipeline plain = PipelineFile.load(path);
 * CdcPipeline extended = PipelineFile.read(path).configure(p -> p.map(step)).addSink(sink).build();
 * }</pre>
 */
public final class PipelineFile {
  private final PipelineSettings settings;
  private final CdcPipeline.Builder pipeline;
  private final List<Branch> added = new ArrayList<>();

  private PipelineFile(PipelineSettings settings) {
    this.settings = settings;
    pipeline = settings.builder();
  }

  /** The file's pipeline, with variables from the process's environment. */
  public static CdcPipeline load(Path path) {
    return read(path).build();
  }

  /** The file's pipeline, with variables from this environment. */
  public static CdcPipeline load(Path path, Map<String, String> environment) {
    return read(path, environment).build();
  }

  /** The file's pipeline, with variables from this environment and meters in this registry. */
  public static CdcPipeline load(
      Path path, Map<String, String> environment, MeterRegistry metrics) {
    return read(path, environment).configure(pipeline -> pipeline.metrics(metrics)).build();
  }

  /**
   * The file's mistakes, as many as can be found at once, each with its line. Empty if it loads.
   */
  public static List<String> mistakes(Path path, Map<String, String> environment) {
    return PipelineSettings.mistakes(path, environment, () -> load(path, environment));
  }

  /** A JSON Schema of the file, for editors. It has the keys of the jars on the class path. */
  public static String jsonSchema() {
    return new DeclaredKeys().jsonSchema();
  }

  /** Reads the file, so that code can add to its pipeline before {@link #build}. */
  public static PipelineFile read(Path path) {
    return read(path, System.getenv());
  }

  /** As {@link #read(Path)}, with variables from this environment. */
  public static PipelineFile read(Path path, Map<String, String> environment) {
    return new PipelineFile(new PipelineSettings(path, environment));
  }

  /**
   * Passes the builder to your code. A step that you add runs after the file's top-level filters
   * and shaping, and before those of each sink. An option that you set replaces the file's, but for
   * {@code dedupe} and {@code delivery}, which the file sets on each of its sinks.
   */
  public PipelineFile configure(Consumer<CdcPipeline.Builder> code) {
    code.accept(pipeline);
    return this;
  }

  /**
   * Adds a sink with the file's {@code dedupe} and {@code delivery}. The file then needs no sinks.
   */
  public PipelineFile addSink(Sink sink) {
    return addSink(settings.branchTo(sink));
  }

  /** Adds a sink with the branch's own options. The file then needs no sinks. */
  public PipelineFile addSink(Branch branch) {
    added.add(branch);
    return this;
  }

  /**
   * The top level of the file, for a key that is the application's to act on, such as {@code
   * listen}.
   */
  public Section settings() {
    return settings.root();
  }

  /** Reads the file's sinks, and makes the pipeline. */
  public CdcPipeline build() {
    return settings.withSinks(pipeline, added);
  }
}
