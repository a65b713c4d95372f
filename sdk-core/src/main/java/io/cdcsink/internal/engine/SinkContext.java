package io.cdcsink.internal.engine;

import io.cdcsink.internal.engine.plan.Plan;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of one sink's branch share.
 *
 * @param index its place among the pipeline's sinks
 * @param recent null without {@code dedupe()}
 */
record SinkContext(
    Plan.Route route,
    int index,
    WriteMeters meters,
    DeadLetters deadLetters,
    Staleness staleness,
    Patience patience,
    @Nullable RecentGuards recent) {

  static SinkContext of(Context context, int index, DeadLetters deadLetters) {
    Plan.Route route = context.plan().routes().get(index);
    return new SinkContext(
        route,
        index,
        new WriteMeters(context.plan(), route.sink().name()),
        deadLetters,
        new Staleness(context.plan().timing().restartTolerance()),
        new Patience(context, route.delivery().attempts()),
        route.dedupe() && !route.sink().wantsEveryChange() ? new RecentGuards() : null);
  }

  String name() {
    return route.sink().name();
  }

  String component() {
    return "sink " + name();
  }
}
