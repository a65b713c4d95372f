package io.cdcsink.postgres.internal.row;

import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.catalog.RowKey;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.state.GuardMigration;
import io.cdcsink.postgres.internal.state.OwnTables;
import io.cdcsink.postgres.internal.state.SourceTables;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Enters targets in cdcsink.targets, by name so that guards outlive a re-created table.
 * Thread-safe.
 */
public final class TargetRegistry {
  /** A column that the table has lost is forgotten, since a later one of that name is another. */
  private static final String REGISTER =
      """
      INSERT INTO cdcsink.targets AS t (name, key_columns, retention, key_form, format)
      VALUES ($1, $2::text[], nullif($3, '')::interval, $4, $5)
      ON CONFLICT (name) DO UPDATE
      SET key_columns = excluded.key_columns, retention = excluded.retention,
        carried = (SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(t.carried)
          WHERE key IN (SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass(t.name)))
      RETURNING id
      """;

  private final Cache<Pair, Target> known = new Cache<>();
  private final String retention;
  private final Router router;

  private record Pair(Table source, String target) {}

  /** The retention is stored with each target, so one sink never purges by another's setting. */
  public TargetRegistry(@Nullable Duration retention, Router router) {
    this.router = router;
    this.retention = retention == null ? "" : retention.toMillis() + " ms";
  }

  /** Null unless the target has been registered, with this definition and key. */
  public @Nullable Target remembered(TargetTable table, Router.Route route) {
    Target target = known.get(new Pair(route.source(), table.name()));
    return target != null
            && target.table().fingerprint().equals(table.fingerprint())
            && target.key().equals(router.keyOf(table, route))
        ? target
        : null;
  }

  public Mono<Target> register(Session session, TargetTable table, Router.Route route) {
    Target target = remembered(table, route);
    if (target != null) {
      return Mono.just(target);
    }
    RowKey key = router.keyOf(table, route);
    return session
        .transaction("", () -> enter(session, table, key, route))
        .delayUntil(entered -> GuardMigration.run(session, table.name(), key))
        .doOnNext(entered -> known.put(new Pair(route.source(), table.name()), entered));
  }

  private Mono<Target> enter(Session session, TargetTable table, RowKey key, Router.Route route) {
    String[] names = key.columns().stream().map(Column::name).toArray(String[]::new);
    Mono<Integer> registered =
        session
            .query(
                REGISTER,
                row -> Sql.integer(row, "id"),
                table.name(),
                names,
                retention,
                key.form(),
                OwnTables.formatOf(key))
            .map(ids -> ids.get(0));
    // Read first, since registering ends the time in which the target was only ever truncated.
    return SourceTables.of(session, table.name())
        .flatMap(before -> registered.flatMap(id -> admit(session, id, table, route, before)));
  }

  /** Refuses a table that meets another in the target by accident, in any run. */
  private Mono<Target> admit(
      Session session, int id, TargetTable table, Router.Route route, SourceTables before) {
    Table source = route.source();
    return SourceTables.lock(session, table.name())
        .flatMap(now -> now.enter(session, table.name(), source, router.sharing()::isOnPurpose))
        .map(
            sources -> {
              String other = sources.confusedWith(source);
              if (other != null && !before.isUnwritten() && !before.isFirst(source)) {
                throw new SetupException(
                    ("Tables %s and %s would overwrite each other in %s. Give one of them another target,"
                            + " or to merge them, name that target for both or set sourceColumn. %s")
                        .formatted(other, source, table.name(), SourceTables.renameAdvice(id)));
              }
              return router.target(id, sources.numberOf(source), table, route);
            });
  }
}
