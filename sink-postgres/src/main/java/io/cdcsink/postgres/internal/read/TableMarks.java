package io.cdcsink.postgres.internal.read;

import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.catalog.Catalog;
import io.cdcsink.postgres.internal.state.GuardedTable;
import io.cdcsink.postgres.internal.state.OwnTables;
import io.cdcsink.postgres.internal.state.PostgresMarks;
import io.cdcsink.sink.RowProbe;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The marks of the table sink, whose tables can also be emptied one by one. */
public final class TableMarks extends PostgresMarks {
  private final Database database;
  private final Catalog catalog;
  private final RowProbe probe;
  private final Runnable forgetTargets;

  public TableMarks(Database database, Catalog catalog, RowProbe probe, Runnable forgetTargets) {
    super(database);
    this.database = database;
    this.catalog = catalog;
    this.probe = probe;
    this.forgetTargets = forgetTargets;
  }

  @Override
  public RowProbe probe() {
    return probe;
  }

  /** A restore may have taken our own tables, and the targets' numbers, with it. */
  @Override
  public Mono<Void> prepareRefill(Map<String, String> lostTargets, String note) {
    return database.use(
        session ->
            OwnTables.prepareGuards(session)
                .then(Mono.fromRunnable(forgetTargets))
                .thenMany(Flux.fromIterable(lostTargets.keySet()))
                .concatMap(
                    target ->
                        GuardedTable.find(session, catalog, target)
                            .flatMap(table -> table.forgetMissingRows(session)))
                .then());
  }
}
