package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Described;
import io.cdcsink.internal.names.UsesNames;
import java.util.function.Predicate;

/**
 * A filter whose names are still checked, and which still describes itself, when it is negated or
 * combined.
 */
interface NamingFilter extends Predicate<Change>, UsesNames, Described {

  @Override
  default Predicate<Change> negate() {
    return new Not(this);
  }

  @Override
  default Predicate<Change> or(Predicate<? super Change> other) {
    return new Or(this, other);
  }

  @Override
  default Predicate<Change> and(Predicate<? super Change> other) {
    return new Not(new Or(negate(), other.negate()));
  }
}
