package io.cdcsink.postgres.internal.state;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.RowKey;
import java.util.List;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Moves a target's guards to their canonical keys, after an upgrade from release 0.1.0 or a change
 * of the key's type or collation. Where several meet, the newest stays. The work is committed page
 * by page, so whoever comes next goes on with it.
 */
public record GuardMigration(Session session, int id, RowKey key) {
  private static final int GUARDS_PER_PAGE = 10_000;

  private static final String DUE =
      """
      SELECT id FROM cdcsink.targets
      WHERE name = $1 AND (key_form IS DISTINCT FROM $2 OR migrate_from IS NOT NULL)
      """;

  private static final String RESUME =
      """
      UPDATE cdcsink.targets SET key_form = $2, format = greatest(format, $3),
        migrate_from = CASE key_form WHEN $2 THEN migrate_from ELSE '' END
      WHERE id = $1 AND (key_form IS DISTINCT FROM $2 OR migrate_from IS NOT NULL) RETURNING migrate_from
      """;

  private static final String PAGE =
      """
      SELECT key, coalesce(spelling, key) AS spelling FROM cdcsink.guards
      WHERE target = $1 AND key >= $2 ORDER BY key LIMIT %d
      """
          .formatted(GUARDS_PER_PAGE);

  /** Finds no row if another writer has done this page. */
  private static final String PASS_PAGE =
      """
      UPDATE cdcsink.targets SET migrate_from = CASE WHEN $4 THEN $5 END
      WHERE id = $1 AND key_form = $2 AND migrate_from = $3
      """;

  private static final String MOVE =
      """
      WITH moved AS (
        DELETE FROM cdcsink.guards USING unnest($2::text[], $3::text[]) i (old_key, new_key)
        WHERE target = $1 AND key = old_key RETURNING *)
      INSERT INTO cdcsink.guards AS g (target, key, spelling, version, source_micros, deleted_at, format, source, log, truncated)
      SELECT DISTINCT ON (new_key) target, new_key, nullif(coalesce(spelling, old_key), new_key),
        version, source_micros, deleted_at, format, source, log, truncated
      FROM moved ORDER BY new_key, version DESC, deleted_at NULLS FIRST
      ON CONFLICT (target, key) DO UPDATE
      SET spelling = excluded.spelling, version = excluded.version, source_micros = excluded.source_micros,
        deleted_at = excluded.deleted_at, format = greatest(g.format, excluded.format),
        source = excluded.source, log = excluded.log, truncated = excluded.truncated
      WHERE (g.version, g.deleted_at IS NULL) < (excluded.version, excluded.deleted_at IS NULL)
      """;

  private record Stored(String key, String spelling) {}

  /** Completes once no guard of the target is left to move. */
  public static Mono<Void> run(Session session, String target, RowKey key) {
    return session
        .query(DUE, row -> Sql.integer(row, "id"), target, key.form())
        .flatMapIterable(ids -> ids)
        .concatMap(
            id -> new GuardMigration(session, id, key).nextPage().repeat().takeWhile(more -> more))
        .then();
  }

  /** False if there was none. */
  private Mono<Boolean> nextPage() {
    return session
        .query(
            RESUME, row -> Sql.text(row, "migrate_from"), id, key.form(), OwnTables.formatOf(key))
        .flatMap(from -> from.isEmpty() ? Mono.just(false) : migrate(from.get(0)).thenReturn(true));
  }

  private Mono<Void> migrate(String from) {
    return session
        .query(PAGE, row -> new Stored(Sql.text(row, "key"), Sql.text(row, "spelling")), id, from)
        .publishOn(Schedulers.parallel())
        .flatMap(
            page ->
                CanonicalKeys.of(session, key, page.stream().map(Stored::spelling).toList())
                    .flatMap(canonical -> commit(from, page, canonical)));
  }

  private Mono<Void> commit(String from, List<Stored> page, UnaryOperator<String> canonical) {
    boolean more = page.size() == GUARDS_PER_PAGE;
    String next = more ? page.get(page.size() - 1).key : "";
    List<Stored> moving =
        page.stream().filter(guard -> !canonical.apply(guard.spelling).equals(guard.key)).toList();
    return session.transaction(
        Guards.lockTarget(id),
        () ->
            session
                .count(PASS_PAGE, id, key.form(), from, more, next)
                .filter(passed -> passed > 0 && !moving.isEmpty())
                .flatMap(
                    passed ->
                        session.execute(
                            MOVE,
                            id,
                            moving.stream().map(Stored::key).toArray(String[]::new),
                            moving.stream()
                                .map(Stored::spelling)
                                .map(canonical)
                                .toArray(String[]::new))));
  }
}
