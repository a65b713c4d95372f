package io.cdcsink;

import io.cdcsink.internal.engine.Step;
import io.cdcsink.internal.lookup.CompletingSink;
import io.cdcsink.internal.lookup.EnrichingSink;
import io.cdcsink.internal.lookup.Lookup;
import io.cdcsink.internal.names.Redacting;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The filters, mappings and look-ups of a pipeline or of one branch, in order. Immutable. */
record Shaping(List<Step> steps, List<Lookup> enrichments) {
  static final Shaping NONE = new Shaping(List.of(), List.of());

  Shaping then(Step step) {
    if (!enrichments.isEmpty()) {
      throw new IllegalStateException(
          "enrich runs last, just before the write. Put filters and mappings ahead of it");
    }
    return new Shaping(concat(steps, List.of(step)), enrichments);
  }

  Shaping then(Lookup enrichment) {
    return new Shaping(steps, concat(enrichments, List.of(enrichment)));
  }

  /** The sink behind this pipeline's look-ups and then the branch's. */
  Sink wrap(Sink sink, Shaping branch, @Nullable Lookup completion) {
    Sink wrapped = sink;
    List<Lookup> all = concat(enrichments, branch.enrichments);
    List<Step> allSteps = concat(steps, branch.steps);
    for (int i = all.size() - 1; i >= 0; i--) {
      wrapped = new EnrichingSink(wrapped, redacted(all.get(i), allSteps));
    }
    return completion == null
        ? wrapped
        : new CompletingSink(wrapped, completion, change -> Step.applyAll(allSteps, change));
  }

  /** A look-up runs after the mappings, so its answer would otherwise escape their redactions. */
  private static Lookup redacted(Lookup lookup, List<Step> steps) {
    Lookup redacted = lookup;
    for (Step step : steps) {
      if (step instanceof Step.Mapping map && map.mapping() instanceof Redacting redacting) {
        redacted = redacted.then(redacting::redactAnswer);
      }
    }
    return redacted;
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
