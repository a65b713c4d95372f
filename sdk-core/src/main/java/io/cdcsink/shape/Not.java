package io.cdcsink.shape;

import io.cdcsink.change.Change;
import java.util.List;

/** The changes that a filter drops. */
record Not(NamingFilter filter) implements NamingFilter {
  @Override
  public boolean test(Change change) {
    return !filter.test(change);
  }

  @Override
  public List<Use> uses() {
    return filter.uses();
  }
}
