package io.cdcsink.postgres.internal.row;

import io.cdcsink.change.Table;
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
import java.util.List;
import java.util.Map;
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
      INSERT INTO cdcsink.targets AS t (name, key_columns, retention, sources, key_form, format)
      VALUES ($1, $2::text[], nullif($3, '')::interval, ARRAY[$4::text], $5, $6)
      ON CONFLICT (name) DO UPDATE
      SET key_columns = excluded.key_columns, retention = excluded.retention, sources = %s,
        carried = (SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(t.carried)
          WHERE key IN (SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass(t.name)))
      RETURNING id, sources
      """
          .formatted(SourceTables.with("$4"));

  private final Cache<Pair, Target> known = new Cache<>();
  private final String retention;
  private final boolean sameTypes;

  private record Pair(Table source, String target) {}

  /** The retention is stored with each target, so one sink never purges by another's setting. */
  public TargetRegistry(@Nullable Duration retention, boolean sameTypes) {
    this.sameTypes = sameTypes;
    this.retention = retention == null ? "" : retention.toMillis() + " ms";
  }

  /** Null unless the target has been registered, with this definition and key. */
  public @Nullable Target remembered(TargetTable table, Router.Route route) {
    Target target = known.get(new Pair(route.source(), table.name()));
    return target != null
            && target.table().fingerprint().equals(table.fingerprint())
            && target.key().equals(table.keyFor(route.sourceKey()))
        ? target
        : null;
  }

  public Mono<Target> register(Session session, TargetTable table, Router.Route route) {
    Target target = remembered(table, route);
    if (target != null) {
      return Mono.just(target);
    }
    Table source = route.source();
    RowKey key = table.keyFor(route.sourceKey());

    String[] names = key.columns().stream().map(Column::name).toArray(String[]::new);
    Mono<Map.Entry<Integer, List<String>>> entered =
        session
            .query(
                REGISTER,
                row -> Map.entry(Sql.integer(row, "id"), Sql.texts(row, "sources")),
                table.name(),
                names,
                retention,
                SourceTables.nameOf(source),
                key.form(),
                OwnTables.formatOf(key))
            .map(rows -> rows.get(0));
    Mono<Integer> registered =
        SourceTables.admitted(session, table.name())
            .zipWhen(
                before -> entered,
                (before, row) -> {
                  SourceTables.refuseSecondSource(
                      before, row.getValue(), source, table.name(), row.getKey());
                  return row.getKey();
                });
    return session
        .transaction("", () -> registered)
        .delayUntil(id -> GuardMigration.run(session, table.name(), key))
        .map(id -> new Target(id, table, key, sameTypes))
        .doOnNext(fresh -> known.put(new Pair(source, table.name()), fresh));
  }
}
