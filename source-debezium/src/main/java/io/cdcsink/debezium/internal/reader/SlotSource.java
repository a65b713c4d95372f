package io.cdcsink.debezium.internal.reader;

import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.debezium.internal.database.EmbeddedPostgres;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.slot.Slot;
import io.cdcsink.debezium.internal.slot.SlotCheckpoints;
import io.cdcsink.debezium.internal.slot.SlotDatabase;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.database.SourceDatabase;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A PostgreSQL replication slot as a source. */
public record SlotSource(Settings settings) implements Source {
  @Override
  public Flux<Finding> check(
      String pipeline, boolean hasStore, @Nullable Map<String, Checkpoint> stored) {
    return Finding.blocking(
        findings -> new SlotCheck(settings, pipeline, hasStore, findings).run(stored));
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return new DebeziumReader(settings, assignments);
  }

  /** Those that were named, or else all that the database has. */
  @Override
  public Mono<Set<Table>> tables() {
    return Mono.fromCallable(this::readTables).subscribeOn(Schedulers.boundedElastic());
  }

  private Set<Table> readTables() {
    Collection<String> names = settings.tables();
    if (names.isEmpty()) {
      try (var database = new SlotDatabase(settings)) {
        names =
            database.texts(
                """
                SELECT schemaname || '.' || tablename FROM pg_tables
                WHERE schemaname NOT IN ('pg_catalog', 'information_schema')""");
      }
    }
    return names.stream()
        .map(name -> name.split("\\.", 2))
        .map(parts -> new Table(settings.origin(), settings.database(), parts[0], parts[1]))
        .collect(Collectors.toSet());
  }

  @Override
  public SourceCheckpoints openCheckpoints(String pipeline, boolean hasStore) {
    return new SlotCheckpoints(settings, pipeline, hasStore);
  }

  @Override
  public SourceDatabase database() {
    return () -> EmbeddedPostgres.connect(settings);
  }

  /** The slot's name. */
  @Override
  public String name() {
    return settings.slot();
  }

  @Override
  public String describe(String partition, long offset) {
    return "slot " + partition + " LSN " + Slot.say(offset);
  }
}
