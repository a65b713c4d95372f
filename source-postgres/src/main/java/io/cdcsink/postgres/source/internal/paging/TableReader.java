package io.cdcsink.postgres.source.internal.paging;

import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.source.internal.table.Settings;
import io.cdcsink.postgres.source.internal.table.SourceTable;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.PolledPage;
import io.cdcsink.source.PollingSource;
import io.cdcsink.source.SourceReader;
import java.util.List;
import java.util.Set;
import reactor.core.publisher.Mono;

/** A {@link PollingSource}'s reader, with the connections that last as long as it does. */
public final class TableReader implements SourceReader {
  /** Fixes how values are spelled, and makes a policy that has just appeared fail the poll. */
  private static final String SET_UP =
      """
      SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
      SET LOCAL row_security = off;
      """;

  private final Settings settings;
  private final Database database;
  private final Pager pager;
  private final SourceReader polling;
  private volatile boolean everConnected;

  /** Reads the first page, which fails as a run's first poll would. */
  public static Mono<?> pollOnce(Settings settings) {
    return Mono.usingWhen(
        Mono.fromSupplier(() -> new Database(settings.endpoint())),
        database ->
            database.transact(
                SET_UP,
                session ->
                    page(
                        settings, pagerOf(settings), Cursor.parse("", settings.column()), session)),
        Database::close);
  }

  private static Pager pagerOf(Settings settings) {
    return settings.byId() ? new IdPager(settings) : new UpdatedAtPager(settings);
  }

  private static Mono<PolledPage> page(
      Settings settings, Pager pager, Cursor cursor, Session session) {
    return SourceTable.describe(session, settings.table())
        .flatMap(table -> pager.pageAfter(cursor, session, table));
  }

  public TableReader(Settings settings, Assignments assignments) {
    this.settings = settings;
    database = new Database(settings.endpoint());
    pager = pagerOf(settings);
    var source = PollingSource.builder(settings.table(), this::poll).interval(settings.interval());
    polling = (settings.stopAtEnd() ? source.stopAtEnd() : source).build().open(assignments);
  }

  /** The table is described anew each time, so it can be altered while we run. */
  private Mono<PolledPage> poll(String text) {
    Cursor cursor = Cursor.parse(text, settings.column());
    return database
        .transact(
            SET_UP,
            session -> {
              everConnected = true;
              return page(settings, pager, cursor, session);
            })
        // At the start an outage cannot be told from a wrong address.
        .onErrorMap(
            error -> error instanceof UnavailableException && !everConnected,
            error -> new SetupException(error.getMessage() + ".", error));
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    return polling.read(paused);
  }

  @Override
  public Mono<Void> close() {
    return polling.close().then(database.close());
  }
}
