package io.cdcsink.operations;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change after some filters and mappings.
 *
 * @param change null if it was filtered out, or failed and so would be a dead letter
 */
record Shaped(@Nullable Change change, boolean failed) {

  static Shaped by(List<Step> steps, Change change) {
    try {
      return new Shaped(Step.applyAll(steps, change), false);
    } catch (SetupException e) {
      throw e;
    } catch (RuntimeException e) {
      return new Shaped(null, true);
    }
  }
}
