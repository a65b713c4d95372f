package io.cdcsink.search.internal.index;

import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Keeps a deleted index from coming back with other mappings. A bulk request creates a missing
 * index, and nothing but a privilege or a cluster setting can forbid that, so it is undone.
 */
record DeletedIndices(Connection connection, UserIndices users) {

  /**
   * The index behind the name; empty if it is for the sink to create.
   *
   * @param justWritten the generation that the sink wrote to a moment ago, if it did
   * @param lostRows whether the target is known to have lost rows
   */
  Mono<IndexDescription> find(String target, @Nullable String justWritten, boolean lostRows) {
    boolean isUsers = !target.equals(StoredGuards.SIDE_INDEX) && users.contains(target);
    return new Catalog(connection)
        .describe(target)
        .flatMap(
            found -> {
              if (found.looksAutoCreated()
                  && justWritten != null
                  && !justWritten.equals(found.generation())) {
                return remove(found);
              }
              boolean isUnwanted =
                  isUsers || (lostRows && found.at("mappings", "properties") != null);
              return found.looksAutoCreated() && isUnwanted
                  ? Mono.error(autoCreated(target))
                  : Mono.just(found);
            })
        .switchIfEmpty(isUsers ? Mono.error(() -> missing(target)) : Mono.empty());
  }

  /**
   * The index is seconds old, and the rows that it got are sent again with those that were lost.
   */
  private Mono<IndexDescription> remove(IndexDescription index) {
    return connection
        .json("DELETE", List.of(index.target()), Map.of("ignore_unavailable", "true"), null)
        .then(Mono.<IndexDescription>empty())
        .onErrorResume(
            ServerError.withStatus(403),
            // Tombstones and marks are read by their ids, under any mapping.
            e ->
                index.target().equals(StoredGuards.SIDE_INDEX)
                    ? Mono.just(index)
                    : Mono.error(autoCreated(index.target())));
  }

  private static SetupException missing(String target) {
    return new SetupException(
        ("index %s is gone. cdcsink did not create it, so it does not know its mappings. Create the"
                + " index and start again, and it is refilled if the log still holds its rows")
            .formatted(target));
  }

  private SetupException autoCreated(String target) {
    return new SetupException(
        "index %s was deleted, and has come back with dynamic mappings. Delete it%s and start again, and it is refilled"
            .formatted(target, users.contains(target) ? ", create it with your mappings" : ""));
  }
}
