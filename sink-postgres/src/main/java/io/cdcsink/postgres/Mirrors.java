package io.cdcsink.postgres;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Enters targets in cdcsink.targets, by name so that guards outlive a re-created table.
 * Thread-safe.
 */
final class Mirrors {
  private static final String REGISTER =
      """
      INSERT INTO cdcsink.targets (name, key_columns, retention)
      VALUES ($1, $2::text[], nullif($3, '')::interval)
      ON CONFLICT (name) DO UPDATE SET key_columns = excluded.key_columns, retention = excluded.retention
      RETURNING id
      """;

  private final Map<String, Mirror> known = new ConcurrentHashMap<>();
  private final String retention;

  /** The retention is stored with each target, so one sink never purges by another's setting. */
  Mirrors(@Nullable Duration retention) {
    this.retention = retention == null ? "" : retention.toMillis() + " ms";
  }

  Mono<Mirror> of(Session session, TargetTable table, Set<String> sourceKey) {
    List<Column> key = table.keyFor(sourceKey);
    Mirror mirror = known.get(table.name());
    if (mirror != null
        && mirror.table().fingerprint().equals(table.fingerprint())
        && mirror.key().equals(key)) {
      return Mono.just(mirror);
    }
    if (known.size() >= Catalog.MAX_TABLES) {
      known.clear();
    }
    String[] names = key.stream().map(Column::name).toArray(String[]::new);
    Mono<List<Integer>> registered =
        session.query(REGISTER, row -> Sql.integer(row, "id"), table.name(), names, retention);
    return session
        .transaction("", () -> registered)
        .map(ids -> new Mirror(ids.get(0), table, key))
        .doOnNext(fresh -> known.put(table.name(), fresh));
  }
}
