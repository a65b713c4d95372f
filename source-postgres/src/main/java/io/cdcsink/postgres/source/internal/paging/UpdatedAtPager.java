package io.cdcsink.postgres.source.internal.paging;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.source.internal.table.Layout;
import io.cdcsink.postgres.source.internal.table.PolledRow;
import io.cdcsink.postgres.source.internal.table.Scan;
import io.cdcsink.postgres.source.internal.table.Settings;
import io.cdcsink.postgres.source.internal.table.SourceTable;
import io.cdcsink.postgres.source.internal.table.SourceTable.Column;
import io.cdcsink.source.PolledPage;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Reads in the order of time and key, with two scans. One moves the cursor, and stays behind the
 * {@link Watermark} to find what committed late. The other reads ahead of it, so that a long
 * transaction delays no one else's rows, and a row that never rests is still seen.
 *
 * <p>A late transaction can set a row's time back, so the version is when the row was read.
 */
final class UpdatedAtPager implements Pager {
  private static final Logger log = LoggerFactory.getLogger(UpdatedAtPager.class);

  /** Any transaction in this database may yet write a row with the time at which it began. */
  private static final String OPEN =
      """
      (locktype = 'virtualxid' AND pid NOT IN (
        SELECT pid FROM pg_stat_activity
        WHERE datname IS DISTINCT FROM current_database() OR usesysid IS NULL)) OR
      """;

  private final Settings settings;
  private final long tolerance;
  private final AtomicReference<@Nullable ReadAhead> kept = new AtomicReference<>();
  private volatile Watermark watermark = Watermark.UNKNOWN;
  private volatile Instant warnedOf = Instant.EPOCH;

  UpdatedAtPager(Settings settings) {
    this.settings = settings;
    tolerance = TimeUnit.MICROSECONDS.convert(settings.clockTolerance());
  }

  @Override
  public Mono<PolledPage> pageAfter(Cursor cursor, Session session, SourceTable table) {
    Column time = table.timestamp(settings.column());
    if (table.primaryKey().isEmpty()) {
      throw new SetupException(
          "Table %s needs a primary key to be polled by time.".formatted(table));
    }
    List<Column> order = Stream.concat(Stream.of(time), table.primaryKey().stream()).toList();
    var scan = new Scan(settings, table, order, Layout.micros(time.sql()));
    return (time.nullable() ? requireTimes(session, table, time) : Mono.<Void>empty())
        .then(
            session.query(
                "SELECT " + Layout.micros("now()"), row -> requireNonNull(row.get(0, Long.class))))
        .map(rows -> rows.get(0))
        .flatMap(
            now ->
                watermark
                    .advance(session, now - tolerance, OPEN + table.writeLocks(List.of()))
                    .doOnNext(this::remember)
                    .flatMap(next -> new Poll(cursor, scan, next.settled(), now).run(session)));
  }

  private Mono<Void> requireTimes(Session session, SourceTable table, Column time) {
    return session.refuseIfAny(
        () ->
            new SetupException(
                "Column %s of %s is null in some rows, which would never be read. Fill it, and give it a default."
                    .formatted(time.name(), table)),
        "SELECT FROM %s t WHERE %s IS NULL LIMIT 1".formatted(table.quoted(), time.sql()));
  }

  private void remember(Watermark next) {
    watermark = next;
    if (next.hasWaited(settings.warnAfter()) && !next.since().equals(warnedOf)) {
      warnedOf = next.since();
      log.warn(
          "The checkpoint of {}, and rows that commit late, wait for {}",
          settings.table(),
          next.holders());
    }
  }

  /** One poll. A poll owns the rows that were read ahead, and a failed poll discards them. */
  private final class Poll {
    private final Scan scan;
    private final OptionalLong settled;
    private final long now;
    private final ReadAhead ahead;
    private final List<SourceRecord> records = new ArrayList<>();
    private Cursor cursor;

    Poll(Cursor cursor, Scan scan, OptionalLong settled, long now) {
      this.cursor = cursor;
      this.scan = scan;
      this.settled = settled;
      this.now = now;
      ReadAhead previous = kept.getAndSet(null);
      ahead = previous != null && previous.isExpected(cursor) ? previous : new ReadAhead();
    }

    Mono<PolledPage> run(Session session) {
      Mono<List<PolledRow>> behind =
          settled.isEmpty()
              ? Mono.just(List.of())
              : scan.after(session, cursor.place(), before(settled.getAsLong()));
      return behind.flatMap(
          rows -> {
            cursor = cursor.after(rows);
            deliver(rows);
            return scan.isFull(rows) ? Mono.just(page(false)) : readAhead(session);
          });
    }

    /** A time far in the future would carry this scan past all the rows still to come. */
    private Mono<PolledPage> readAhead(Session session) {
      return scan.after(session, ahead.place(cursor, settled), before(now + tolerance))
          .map(
              rows -> {
                ahead.pass(rows);
                deliver(rows);
                return page(settled.isPresent() && !scan.isFull(rows));
              });
    }

    private String before(long micros) {
      return "%s < '%s'::timestamptz"
          .formatted(scan.order().get(0).sql(), Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }

    private void deliver(List<PolledRow> rows) {
      long version = Math.max(now, cursor.version() + 1);
      for (PolledRow row : rows) {
        if (ahead.hasChanged(row)) {
          records.add(row.record(settings.table(), version));
          cursor = cursor.withVersion(version);
        }
      }
    }

    private PolledPage page(boolean caughtUp) {
      ahead.expectCursor(cursor);
      kept.set(ahead);
      return caughtUp
          ? PolledPage.caughtUp(records, cursor.text())
          : PolledPage.withMore(records, cursor.text());
    }
  }
}
