package io.cdcsink.operations;

import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.internal.engine.plan.Plan;
import java.util.List;

/** Picks the sinks that a tool works on. */
final class Routes {
  private Routes() {}

  static Plan.Route named(Plan plan, String name) {
    return plan.routes().stream()
        .filter(route -> route.sink().name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No sink is named %s, only %s".formatted(name, names(plan.routes()))));
  }

  /** Those that a letter is for. */
  static List<Plan.Route> of(Plan plan, DeadLetter letter) {
    return plan.routes().stream()
        .filter(route -> letter.sink() == null || route.sink().name().equals(letter.sink()))
        .toList();
  }

  /** Those whose sinks can be read back. */
  static List<Plan.Route> readable(Plan plan) {
    return plan.routes().stream().filter(route -> route.sink().copy() != null).toList();
  }

  static List<String> names(List<Plan.Route> routes) {
    return routes.stream().map(route -> route.sink().name()).toList();
  }
}
