package io.cdcsink.internal.database;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.format.Format;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.source.Source;
import io.cdcsink.source.database.SourceDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Finds the whole rows of partial changes in the source database, on threads that may block. One
 * connection serves a few seconds of look-ups, so an idle pipeline holds none. Thread-safe.
 */
public final class DatabaseRows implements Function<Change, Mono<Row>> {
  private static final long SESSION_SECONDS = 30;

  private final Supplier<SourceTables> connector;
  private final Map<Table, SourceTable> opened = new HashMap<>();
  private @Nullable SourceTables tables;

  public DatabaseRows(
      SourceDatabase database, Source source, Format format, Plan.Declared declared) {
    connector = () -> new SourceTables(database, source, format, declared, List.of());
  }

  /** Empty if the row is gone. */
  @Override
  public Mono<Row> apply(Change partial) {
    return Mono.fromCallable(() -> find(partial))
        .subscribeOn(Schedulers.boundedElastic())
        .flatMap(Mono::justOrEmpty);
  }

  private synchronized Optional<Row> find(Change partial) {
    if (tables == null) {
      tables = connector.get();
      Schedulers.boundedElastic().schedule(this::disconnect, SESSION_SECONDS, TimeUnit.SECONDS);
    }
    SourceTable table = opened.get(partial.table());
    if (table == null) {
      tables.forgetSample(); // it may be older than the table's first record
      table = tables.table(partial.table());
      opened.put(partial.table(), table);
    }
    return table.rowAfter(partial);
  }

  private synchronized void disconnect() {
    SourceTables closing = tables;
    tables = null;
    opened.clear();
    if (closing != null) {
      closing.close();
    }
  }
}
