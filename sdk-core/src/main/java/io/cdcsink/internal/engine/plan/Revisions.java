package io.cdcsink.internal.engine.plan;

import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.internal.revision.DeclaredTypes;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.internal.revision.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Gathers from a plan whatever shapes rows. */
public final class Revisions {
  private Revisions() {}

  public static Revision of(Plan plan) {
    Map<String, Function<Table, List<Rule>>> sinks = new HashMap<>();
    plan.routes().forEach(route -> sinks.put(route.sink().name(), t -> rules(plan, route, t)));
    return new Revision(sinks, plan.declared().keys());
  }

  private static List<Rule> rules(Plan plan, Plan.Route route, Table table) {
    List<Rule> rules = new ArrayList<>();
    Schema types = table.findIn(plan.declared().types());
    if (types != null) {
      types.types().forEach((column, type) -> rules.add(DeclaredTypes.rule(column, type)));
    }
    for (List<Step> steps : List.of(plan.steps(), route.steps())) {
      for (Step step : steps) {
        if (step instanceof Step.Filter filter) {
          rules.addAll(Rule.ofFilter(filter.keep(), table));
        } else if (step instanceof Step.Mapping mapping) {
          rules.addAll(Rule.ofMapping(mapping.mapping(), table));
        }
      }
    }
    rules.addAll(route.rules().rulesFor(table));
    route.sink().settings(table).forEach((name, text) -> rules.add(new Rule(name, text)));
    if (route.sink().refusesUnknownTypes()) {
      rules.add(DeclaredTypes.UNKNOWN_REFUSED);
    }
    return rules;
  }
}
