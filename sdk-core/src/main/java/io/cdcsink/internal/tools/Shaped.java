package io.cdcsink.internal.tools;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.runtime.Failures;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A change after some filters and mappings.
 *
 * @param change null if a filter dropped the change, or if it failed
 * @param failure why a run would make a dead letter of the change
 */
public record Shaped(@Nullable Change change, @Nullable CdcException failure) {
  /** Applies a run's filters or mappings, and sorts their exceptions as a run does. */
  public static Shaped by(Function<Change, @Nullable Change> shaping, Change change) {
    try {
      return new Shaped(shaping.apply(change), null);
    } catch (RuntimeException e) {
      CdcException failure = Failures.ofFunction("a filter or mapping", e);
      if (failure instanceof SetupException) {
        throw failure;
      }
      return new Shaped(null, failure);
    }
  }

  /** Goes on with more shaping, unless the change is gone. */
  public Shaped then(Function<Change, Shaped> more) {
    return change == null ? this : more.apply(change);
  }
}
