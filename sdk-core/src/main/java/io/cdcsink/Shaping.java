package io.cdcsink;

import io.cdcsink.change.Described;
import io.cdcsink.change.Table;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.lookup.CompletingSink;
import io.cdcsink.internal.lookup.EnrichingSink;
import io.cdcsink.internal.lookup.Lookup;
import io.cdcsink.internal.names.Redacting;
import io.cdcsink.internal.revision.Rule;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.sink.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The filters, mappings and look-ups of a pipeline or of one branch, in order. Immutable. */
record Shaping(List<Step> steps, List<Lookup> enrichments, @Nullable String revision) {
  static final Shaping NONE = new Shaping(List.of(), List.of(), null);

  Shaping then(Step step) {
    if (!enrichments.isEmpty()) {
      throw new IllegalStateException(
          "enrich runs last, just before the write. Put filters and mappings ahead of it");
    }
    return new Shaping(concat(steps, List.of(step)), enrichments, revision);
  }

  Shaping then(Lookup enrichment) {
    return new Shaping(steps, concat(enrichments, List.of(enrichment)), revision);
  }

  Shaping revised(String otherRevision) {
    return new Shaping(steps, enrichments, Arguments.text("A revision", otherRevision));
  }

  /** The rules of this pipeline and of the branch that no step carries. */
  List<Rule> otherRules(Shaping branch, Table table) {
    List<Rule> rules = new ArrayList<>();
    for (Lookup lookup : concat(enrichments, branch.enrichments)) {
      rules.add(new Rule("enrich", Described.of(lookup.function(), table)));
    }
    if (revision != null || branch.revision != null) {
      rules.add(new Rule("revision", revision + "/" + branch.revision));
    }
    return rules;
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
