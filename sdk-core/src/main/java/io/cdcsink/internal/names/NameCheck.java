package io.cdcsink.internal.names;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.internal.migration.ColumnWatch;
import io.cdcsink.internal.names.UsesNames.Use;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceLog;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * All the names of one pipeline. It checks its tables and declared columns in each decoded change.
 * A mapping checks its own columns, since an earlier one may have renamed them. Thread-safe.
 */
final class NameCheck {
  private static final Logger log = LoggerFactory.getLogger(NameCheck.class);
  private static final Duration SAMPLING_TIME = Duration.ofSeconds(10);

  private final TableNames tables;
  private final List<ColumnNames> columns;
  private final PerTable<List<ColumnNames>> columnsOf;
  private final PerTable<List<ColumnNames>> declaredFor;
  private final Mono<Set<Table>> catalog;
  private final Mono<Void> sampling;

  NameCheck(List<Use> uses, Source source, Format format) {
    tables = new TableNames(uses);
    columns = columnsIn(uses.stream());
    columnsOf = new PerTable<>(table -> columnsIn(uses.stream().filter(u -> u.appliesTo(table))));
    declaredFor =
        new PerTable<>(
            table ->
                columnsOf.get(table).stream()
                    .filter(
                        c -> c.setting() == ColumnSetting.KEY || c.setting() == ColumnSetting.TYPES)
                    .toList());
    catalog =
        Mono.defer(source::tables)
            .onErrorComplete() // the reader says what is wrong with the source
            .doOnNext(all -> all.forEach(this::learnFromCatalog));
    sampling =
        catalog
            .then(
                Mono.<Void>fromRunnable(() -> sample(source, format))
                    .subscribeOn(Schedulers.boundedElastic()))
            .timeout(SAMPLING_TIME.multipliedBy(2))
            .doOnError(e -> log.debug("The log was not sampled: {}", e.getClass().getName()))
            .onErrorComplete() // with less to go by, the check is only stricter
            .cache();
  }

  private static List<ColumnNames> columnsIn(Stream<Use> uses) {
    return uses.map(Use::columns).filter(Objects::nonNull).toList();
  }

  boolean wereAllSeen() {
    return tables.wereAllSeen() && wereColumnsSeen();
  }

  boolean wereColumnsSeen() {
    return columns.stream().allMatch(ColumnNames::wereAllSeen);
  }

  void learn(Change change) {
    tables.learn(change.table());
    columnsOf.get(change.table()).forEach(names -> names.learn(change));
  }

  private void learnFromCatalog(Table table) {
    tables.learn(table);
    columnsOf.get(table).forEach(names -> names.expectWholeRows(table));
  }

  Mono<Void> checkCatalog() {
    return catalogStops().flatMap(Mono::<Void>error).then();
  }

  Flux<SetupException> catalogStops() {
    return catalog.flatMapIterable(tables::stops);
  }

  List<String> unseenTables() {
    return tables.unseen();
  }

  void resume(ColumnWatch checkpointed) {
    checkpointed.forEachTable(
        (table, present, since) -> columns.forEach(names -> names.resume(table, present, since)));
  }

  /** Looks once for the unseen names elsewhere in the log, where they may be late or long gone. */
  Mono<Void> searchLog() {
    return Mono.defer(() -> wereAllSeen() ? Mono.empty() : sampling);
  }

  private void sample(Source source, Format format) {
    long deadline = System.nanoTime() + SAMPLING_TIME.toNanos();
    try (SourceLog sourceLog = source.openLog()) {
      if (sourceLog != null) {
        List<SourceLog.Extent> extents = sourceLog.extents();
        extents.stream()
            .map(extent -> topicOf(extent.partition()))
            .distinct()
            .filter(topic -> isEmpty(topic, extents))
            .forEach(tables::learnEmptyTopic);
        new LogSample(sourceLog, format, this::learn)
            .read(extents, () -> wereAllSeen() || System.nanoTime() - deadline > 0);
      }
    }
  }

  private static String topicOf(String partition) {
    return partition.substring(0, Math.max(0, partition.lastIndexOf('-')));
  }

  private static boolean isEmpty(String topic, List<SourceLog.Extent> extents) {
    return extents.stream()
        .noneMatch(e -> e.first() < e.end() && e.partition().startsWith(topic + "-"));
  }

  void check(Change decoded) {
    tables.check(decoded);
    for (ColumnNames declared : declaredFor.get(decoded.table())) {
      declared.check(decoded, true);
    }
  }
}
