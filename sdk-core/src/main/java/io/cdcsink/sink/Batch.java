package io.cdcsink.sink;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import java.util.Collections;
import java.util.List;

/**
 * Changes to write together, from any tables. Unless the sink wants every change, it holds one
 * change per key, so {@link #upserts()} and {@link #deletes()} can be applied in either order.
 */
public record Batch(List<Change> changes) {

  public Batch {
    changes = List.copyOf(changes);
  }

  public List<Change> upserts() {
    return changes.stream().filter(change -> change.operation().isUpsert()).toList();
  }

  public List<Change> deletes() {
    return changes.stream().filter(change -> change.operation() == Operation.DELETE).toList();
  }

  /** The answer for a batch that was applied whole. */
  public List<Outcome> allApplied() {
    return Collections.nCopies(changes.size(), Outcome.applied());
  }
}
