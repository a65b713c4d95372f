package io.cdcsink.postgres.internal.row;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.catalog.Catalog;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.catalog.RowKey;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.state.SourceNumber;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Targets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import reactor.core.publisher.Mono;

/** Decides which table each change belongs in, for writing and for reading back. Thread-safe. */
public record Router(Naming naming, Sharing sharing, Catalog catalog, boolean sameTypes) {
  /** The changes of one source table and key that go to one table, named as the user named it. */
  public record Route(String table, Table source, Set<String> sourceKey) {}

  /** For a whole table's target. Tables that meet in one are judged by what the database holds. */
  public Targets names() {
    return new Targets(naming, (table, key) -> key.id());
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
        Targets.name(naming, change.table(), change.key()),
        change.table(),
        change.key().columns().columns());
  }

  /** The route's target for reading, with no id. Empty if its table does not exist. */
  public Mono<Target> lookUp(Session session, Route route) {
    return catalog
        .find(session, route.table)
        .map(table -> target(0, SourceNumber.FIRST, table, route));
  }

  Target target(int id, SourceNumber number, TargetTable table, Route route) {
    SourceColumn source = sharing.sourceColumnOf(route.source);
    Target.Constant constant =
        source == null
            ? null
            : new Target.Constant(columnOf(table, source), source.valueFor(route.source));
    return new Target(id, number, table, keyOf(table, route), constant, sameTypes);
  }

  /** With the source column, if the table has a unique key that includes that column. */
  RowKey keyOf(TargetTable table, Route route) {
    SourceColumn source = sharing.sourceColumnOf(route.source);
    return source == null
        ? table.keyFor(route.sourceKey)
        : table.keyFor(route.sourceKey, columnOf(table, source));
  }

  private static Column columnOf(TargetTable table, SourceColumn source) {
    Column column = table.columnFor(source.name(), Set.of(source.name()));
    if (column == null) {
      throw new SetupException(
          "Table %s lacks %s, its sourceColumn. Add that column as text, and to the primary key if the source tables' keys overlap."
              .formatted(table.name(), source.name()));
    }
    return column;
  }
}
