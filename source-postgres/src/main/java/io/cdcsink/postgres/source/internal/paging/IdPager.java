package io.cdcsink.postgres.source.internal.paging;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.source.internal.table.Layout;
import io.cdcsink.postgres.source.internal.table.PolledRow;
import io.cdcsink.postgres.source.internal.table.Scan;
import io.cdcsink.postgres.source.internal.table.Settings;
import io.cdcsink.postgres.source.internal.table.SourceTable;
import io.cdcsink.postgres.source.internal.table.SourceTable.Column;
import io.cdcsink.source.PolledPage;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Reads in the order of ids, each row once. Ids are taken in order but commit in any, so it reads
 * no further than the {@link Watermark}.
 */
final class IdPager implements Pager {
  /** The column's own sequence, or the one that its default calls. */
  private static final String SEQUENCES =
      """
      SELECT seqrelid::text AS oid, seqrelid::regclass::text AS name,
        seqcache = 1 AND seqincrement > 0 AND NOT seqcycle AS rising,
        CASE WHEN has_sequence_privilege(seqrelid, 'SELECT, USAGE')
          THEN pg_sequence_last_value(seqrelid) END AS last
      FROM pg_sequence
      WHERE seqrelid = pg_get_serial_sequence($1::text, $2::text)::regclass OR seqrelid IN (
        SELECT refobjid FROM pg_attribute JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
          JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid
            AND refclassid = 'pg_class'::regclass
        WHERE attrelid = $1::text::regclass AND attname = $2::text)
      """;

  private final Settings settings;
  private volatile Watermark watermark = Watermark.UNKNOWN;

  private record Sequence(String oid, String name, boolean rising, @Nullable Long last) {}

  IdPager(Settings settings) {
    this.settings = settings;
  }

  @Override
  public Mono<PolledPage> pageAfter(Cursor cursor, Session session, SourceTable table) {
    Column id = table.column(settings.column(), "bigint", "integer", "smallint");
    var scan = new Scan(settings, table, List.of(id), id.sql());
    return sequences(session, table)
        .flatMap(
            sequences ->
                highest(session, table, id)
                    .doOnNext(highest -> requireRisingIds(cursor, sequences, highest))
                    .flatMap(
                        highest ->
                            watermark.advance(
                                session,
                                highest.orElse(-1),
                                // Taking an id locks its sequence until the transaction ends.
                                table.writeLocks(sequences.stream().map(Sequence::oid).toList()))))
        .doOnNext(next -> watermark = next)
        .flatMap(
            next ->
                scan.after(session, cursor.place(), id.sql() + " <= " + next.settled().orElse(-1))
                    .map(rows -> page(cursor, rows, next, scan)));
  }

  private Mono<List<Sequence>> sequences(Session session, SourceTable table) {
    return session.query(
        SEQUENCES,
        row ->
            new Sequence(
                Sql.text(row, "oid"),
                Sql.text(row, "name"),
                Sql.flag(row, "rising"),
                row.get("last", Long.class)),
        table.quoted(),
        settings.column());
  }

  private static Mono<OptionalLong> highest(Session session, SourceTable table, Column id) {
    return session
        .query(
            "SELECT max(%s)::bigint FROM %s t".formatted(id.sql(), table.quoted()),
            row -> Stream.ofNullable(row.get(0, Long.class)).mapToLong(Long::longValue).findAny())
        .map(rows -> rows.get(0));
  }

  private void requireRisingIds(Cursor cursor, List<Sequence> sequences, OptionalLong highest) {
    long last = highest.orElse(Long.MAX_VALUE);
    for (Sequence sequence : sequences) {
      if (!sequence.rising) {
        throw new SetupException(
            "Sequence %1$s does not give ids in order, so rows would be skipped. Run ALTER SEQUENCE %1$s CACHE 1 NO CYCLE INCREMENT 1."
                .formatted(sequence.name));
      }
      last = requireNonNullElse(sequence.last, last);
    }
    if (!cursor.place().isEmpty() && last < Long.parseLong(cursor.place().get(0))) {
      throw new SetupException(
          ("The ids of %1$s have started over: the last is %2$s, and the checkpoint is at %3$s. Move its"
                  + " sequence past %3$s, and give the rows written since new ids.")
              .formatted(settings.table(), last, cursor.place().get(0)));
    }
  }

  private PolledPage page(Cursor cursor, List<PolledRow> rows, Watermark now, Scan scan) {
    if (rows.isEmpty() && now.hasWaited(settings.warnAfter())) {
      throw new UnavailableException(
          "polling %s waits for %s, which may still add a row with a lower id"
              .formatted(settings.table(), now.holders()));
    }
    boolean whole = settings.layout() instanceof Layout.Payload;
    List<SourceRecord> records =
        rows.stream()
            .map(
                row ->
                    whole ? row.record(settings.table()) : row.record(settings.table(), row.mark()))
            .toList();
    String next = cursor.after(rows).text();
    return now.settled().isPresent() && !scan.isFull(rows)
        ? PolledPage.caughtUp(records, next)
        : PolledPage.withMore(records, next);
  }
}
