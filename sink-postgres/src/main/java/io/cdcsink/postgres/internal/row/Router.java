package io.cdcsink.postgres.internal.row;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.catalog.Catalog;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Targets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import reactor.core.publisher.Mono;

/** Decides which table each change belongs in, for writing and for reading back. Thread-safe. */
public record Router(Targets names, Catalog catalog, boolean sameTypes) {
  /** The changes of one source table and key that go to one table, named as the user named it. */
  public record Route(String table, Table source, Set<String> sourceKey) {}

  public Router(Naming naming, Catalog catalog, boolean sameTypes) {
    this(new Targets(naming, (table, key) -> key.id()), catalog, sameTypes);
  }

  /** Throws if a change cannot be named. */
  public Map<Route, List<Change>> group(List<Change> changes) {
    return Groups.by(changes, this::route);
  }

  /** Hands a change that cannot be named to {@code failures}. */
  public Map<Route, List<Change>> group(
      List<Change> changes, BiConsumer<Change, BadChangeException> failures) {
    return Groups.by(
        changes,
        change -> {
          try {
            return route(change);
          } catch (BadChangeException e) {
            failures.accept(change, e);
            return null;
          }
        });
  }

  public Route route(Change change) {
    return new Route(
        names.address(change).target(), change.table(), change.key().columns().columns());
  }

  /** The route's target for reading, with no id. Empty if its table does not exist. */
  public Mono<Target> lookUp(Session session, Route route) {
    return catalog
        .find(session, route.table)
        .map(table -> new Target(0, table, table.keyFor(route.sourceKey), sameTypes));
  }
}
