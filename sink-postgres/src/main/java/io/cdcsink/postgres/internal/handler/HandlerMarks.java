package io.cdcsink.postgres.internal.handler;

import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.state.PostgresMarks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/**
 * A handler's marks. An older mark shows that effects and ids went back together. A missing one
 * does not: the ids alone may be gone, and reading again would then repeat every effect.
 */
public final class HandlerMarks extends PostgresMarks {
  public HandlerMarks(Database database) {
    super(database);
  }

  /** The pipeline looks for a partition's log even on its first start, when there is none. */
  private static boolean isAccountedFor(String name, Map<String, String> stored) {
    return stored.containsKey(name) || name.endsWith("/log");
  }

  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    return super.read(names)
        .filter(parts -> names.stream().allMatch(name -> isAccountedFor(name, parts.get(0))))
        .switchIfEmpty(
            Mono.error(
                () ->
                    new SetupException(
                        "schema cdcsink has lost the handler's marks, so it is unknown which changes have"
                            + " had their effects. If the effects are gone too, reset the checkpoint (Checkpoints.reset):\n  cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes\nIf they are not, run \"cdcsink checkpoints accept PIPELINE.yaml --yes\" (Checkpoints.accept) to take the database as it is")));
  }
}
