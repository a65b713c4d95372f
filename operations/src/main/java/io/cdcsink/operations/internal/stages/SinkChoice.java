package io.cdcsink.operations.internal.stages;

import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The sinks that an operator has named. One that gets documents brings their state with it. */
public final class SinkChoice {
  private final PipelineView pipeline;
  private final Set<String> names = new HashSet<>();

  public SinkChoice(PipelineView pipeline) {
    this.pipeline = pipeline;
  }

  /** Throws an {@link IllegalArgumentException} if no sink has the name. */
  public SinkView add(String name) {
    DocumentsView documents = pipeline.documents();
    SinkView sink =
        (documents != null && documents.goTo(name) ? documents.stage() : pipeline).sink(name);
    names.add(name);
    return sink;
  }

  /** Whether none was named, so that all count. */
  public boolean isAll() {
    return names.isEmpty();
  }

  /** In the pipeline's order. */
  public List<SinkView> in(PipelineView stage) {
    DocumentsView documents = stage.documents();
    return stage.sinks().stream()
        .filter(
            sink ->
                isAll()
                    || names.contains(sink.name())
                    || (documents != null
                        && documents.isState(sink)
                        && names.stream().anyMatch(documents::goTo)))
        .toList();
  }
}
