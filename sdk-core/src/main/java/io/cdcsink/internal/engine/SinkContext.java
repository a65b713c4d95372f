package io.cdcsink.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * What the parts of one sink's branch share.
 *
 * @param recent null without {@code dedupe()}
 */
record SinkContext(
    Plan.Route route,
    DeadLetters deadLetters,
    Staleness staleness,
    Patience patience,
    @Nullable RecentGuards recent) {

  static SinkContext of(Context context, Plan.Route route, DeadLetters deadLetters) {
    return new SinkContext(
        route,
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
