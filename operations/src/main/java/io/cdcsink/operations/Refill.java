package io.cdcsink.operations;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.revision.Difference;
import io.cdcsink.internal.revision.Digests;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.operations.internal.OpenCopy;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Readies the copies of a changed pipeline for the whole log. A guard lets only a key's newest
 * change through again. If that one is partial, the row's other columns would stay as the old
 * settings wrote them, so a table with partial changes loses its guards.
 */
final class Refill {
  private Refill() {}

  static void prepare(Plan plan, Collection<Checkpoint> checkpoints) {
    Revision revision = Revisions.of(plan);
    Set<Difference> differences = new HashSet<>();
    Set<Table> partial = new HashSet<>();
    for (Checkpoint checkpoint : checkpoints) {
      try {
        differences.addAll(revision.differences(checkpoint));
        partial.addAll(Digests.of(checkpoint).tablesWithPartialChanges());
      } catch (SetupException damaged) {
        // The reset is the cure for that, so it must not fail on it.
      }
    }
    for (Plan.Route route : Routes.readable(plan)) {
      List<Table> tables =
          differences.stream()
              .filter(difference -> difference.sink().equals(route.sink().name()))
              .filter(Difference::rewritesRowsInPlace)
              .map(Difference::table)
              .filter(partial::contains)
              .distinct()
              .toList();
      if (!tables.isEmpty()) {
        try (var copy = new OpenCopy(route.sink())) {
          tables.forEach(copy::clearGuards);
        }
      }
    }
  }
}
