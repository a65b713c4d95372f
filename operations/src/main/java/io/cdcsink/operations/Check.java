package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.check.Finding;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.operations.internal.check.PipelineCheck;
import io.cdcsink.operations.internal.connector.ConnectorCheck;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds what would stop a pipeline or lose its data, and changes nothing anywhere. Immutable.
 *
 * <pre>{@code
 * boolean ready = Check.of(pipeline).run().stream().noneMatch(Finding::isProblem);
 * }</pre>
 */
public final class Check {
  private final PipelineView pipeline;
  private final @Nullable Path connector;

  private Check(PipelineView pipeline, @Nullable Path connector) {
    this.pipeline = pipeline;
    this.connector = connector;
  }

  /** For a pipeline that is not running in this process. */
  public static Check of(CdcPipeline pipeline) {
    return new Check(PipelineView.of(pipeline), null);
  }

  /** Also checks the Debezium connector that feeds the source, from its JSON or its properties. */
  public Check withConnector(Path file) {
    return new Check(pipeline, file);
  }

  /** The findings of a connector's file alone. */
  public static List<Finding> connector(Path file) {
    return ConnectorCheck.run(file, false, Set.of());
  }

  /** Blocks. The findings come part by part, each once. */
  public List<Finding> run() {
    var check = new PipelineCheck(pipeline);
    List<Finding> findings = new ArrayList<>(check.run());
    if (connector != null) {
      findings.addAll(ConnectorCheck.run(connector, pipeline.hasDatabase(), check.columnKinds()));
    }
    return List.copyOf(findings);
  }
}
