package io.cdcsink.cli.internal.status;

import io.cdcsink.status.Health;
import java.util.Locale;

/** A run's state as the routes name it. Two kinds of being down have names of their own. */
final class StateName {
  private StateName() {}

  static String of(Health health) {
    if (health.isStandby()) {
      return "standby";
    }
    return health.state() == Health.State.DOWN && !health.isLive()
        ? "stalled"
        : health.state().name().toLowerCase(Locale.ROOT);
  }
}
