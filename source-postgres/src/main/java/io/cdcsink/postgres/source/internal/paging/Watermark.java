package io.cdcsink.postgres.source.internal.paging;

import static java.util.stream.Collectors.joining;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import reactor.core.publisher.Mono;

/**
 * The id or the time up to which no row can still commit. A mark becomes the watermark once every
 * transaction that was open just after it was taken has ended.
 *
 * @param settled empty until a mark has got that far
 * @param mark the next watermark, if any transactions are {@code awaited}
 * @param since when that wait began
 */
record Watermark(OptionalLong settled, long mark, Set<Transaction> awaited, Instant since) {
  static final Watermark UNKNOWN = new Watermark(OptionalLong.empty(), 0, Set.of(), Instant.EPOCH);

  private static final int PREPARED = 0;
  private static final String RECOVERED = "-1/";
  private static final int MAX_NAMED = 5;

  /**
   * Found in pg_locks, which needs no permission and, unlike a snapshot, also lists a transaction
   * that has taken an id or its time but has not written yet.
   */
  record Transaction(String id, int process) {
    /**
     * Whether this may be one that seems to have ended. A transaction loses its process when it is
     * prepared for a two-phase commit, and then its id too if the server restarts.
     */
    boolean mayContinue(Transaction gone) {
      return process == PREPARED && (gone.process != PREPARED || id.startsWith(RECOVERED));
    }
  }

  /** Looks at the transactions whose locks meet a condition. Take the mark first. */
  Mono<Watermark> advance(Session session, long newMark, String locks) {
    return session
        .query(
            """
            SELECT DISTINCT virtualtransaction AS id, coalesce(pid, 0) AS process FROM pg_locks
            WHERE pid IS DISTINCT FROM pg_backend_pid() AND (%s)
            """
                .formatted(locks),
            row -> new Transaction(Sql.text(row, "id"), Sql.integer(row, "process")))
        .map(open -> advance(newMark, Set.copyOf(open)));
  }

  private Watermark advance(long newMark, Set<Transaction> open) {
    List<Transaction> gone = awaited.stream().filter(t -> !open.contains(t)).toList();
    Set<Transaction> still =
        open.stream()
            .filter(t -> awaited.contains(t) || gone.stream().anyMatch(t::mayContinue))
            .collect(Collectors.toUnmodifiableSet());
    if (!still.isEmpty()) {
      return new Watermark(settled, mark, still, since);
    }
    OptionalLong reached =
        open.isEmpty()
            ? OptionalLong.of(newMark)
            : awaited.isEmpty() ? settled : OptionalLong.of(mark);
    return new Watermark(reached, newMark, open, Instant.now());
  }

  boolean hasWaited(Duration warnAfter) {
    return !awaited.isEmpty() && since.plus(warnAfter).isBefore(Instant.now());
  }

  /** Who is waited for, in words. */
  String holders() {
    return awaited.stream()
        .map(
            t ->
                t.process == PREPARED
                    ? "a prepared transaction"
                    : "the open transaction of server process " + t.process)
        .distinct()
        .sorted()
        .limit(MAX_NAMED)
        .collect(joining(", "));
  }
}
