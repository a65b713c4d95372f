package io.cdcsink.postgres.internal.handler;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.internal.shared.Sha256;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.state.OwnTables;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import reactor.core.publisher.Mono;

/** The ids of the changes that one handler has had its effects for. */
public record ProcessedIds(int handler) {
  private static final String REGISTER =
      """
      INSERT INTO cdcsink.handlers (name, format) VALUES ($1, $2)
      ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING id, format::int
      """;

  /**
   * A second writer of an id waits here for the first writer to end. In order, to avoid deadlocks.
   */
  private static final String RECORD =
      """
      INSERT INTO cdcsink.processed (handler, change)
      SELECT $1, change FROM unnest($2::uuid[]) change ORDER BY change
      ON CONFLICT DO NOTHING RETURNING change
      """;

  private static final String PURGE =
      """
      DELETE FROM cdcsink.processed WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM cdcsink.processed WHERE handler = $1 AND processed_at < now() - $2::interval
        LIMIT 5000 FOR UPDATE SKIP LOCKED))
      """;

  public static Mono<ProcessedIds> open(Session session, String name) {
    return OwnTables.prepareProcessed(session)
        .then(
            session.query(
                REGISTER,
                row -> Map.entry(Sql.integer(row, "id"), Sql.integer(row, "format")),
                name,
                OwnTables.FORMAT))
        .map(
            rows -> {
              int format = rows.get(0).getValue();
              if (format > OwnTables.FORMAT) {
                throw OwnTables.newerFormat("The ids of handler " + name + " are", format);
              }
              return new ProcessedIds(rows.get(0).getKey());
            });
  }

  /** The statement that waits for this handler's other transactions to end. */
  public String lock() {
    return "SELECT pg_advisory_xact_lock(" + OwnTables.HANDLER_LOCKS + ", " + handler + ");";
  }

  /** Records the changes, and gives the indices of the changes that were not recorded before. */
  public Mono<BitSet> record(Session session, List<Change> changes) {
    Map<UUID, Integer> firstPlaces = new HashMap<>();

    for (int i = 0; i < changes.size(); i++) {
      // A digest, since an id holds the key, which can be long or personal.
      var digest = ByteBuffer.wrap(Sha256.of(changes.get(i).id()));
      firstPlaces.putIfAbsent(new UUID(digest.getLong(), digest.getLong()), i);
    }
    return session
        .query(
            RECORD,
            row -> requireNonNull(firstPlaces.get(row.get("change", UUID.class))),
            handler,
            firstPlaces.keySet().toArray(UUID[]::new))
        .map(
            places -> {
              var unseen = new BitSet();
              places.forEach(unseen::set);
              return unseen;
            });
  }

  public Mono<Long> purge(Session session, Duration retention) {
    return session.count(PURGE, handler, retention.toMillis() + " ms");
  }
}
