package io.cdcsink.differential;

import io.cdcsink.differential.Result.Verdict;
import io.cdcsink.differential.check.Copy;
import io.cdcsink.differential.check.ElasticsearchCopy;
import io.cdcsink.differential.check.Findings;
import io.cdcsink.differential.check.JoinedCopy;
import io.cdcsink.differential.check.PostgresCopy;
import io.cdcsink.differential.check.RedisCopy;
import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.Chance;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.RandomTables;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.differential.schema.TypeCatalog;
import io.cdcsink.differential.stream.ConnectorFeed;
import io.cdcsink.differential.stream.ConnectorLosses;
import io.cdcsink.differential.stream.EmbeddedFeed;
import io.cdcsink.differential.stream.Feed;
import io.cdcsink.differential.stream.Pipelines;
import io.cdcsink.differential.stream.StreamKind;
import io.cdcsink.differential.workload.Causes;
import io.cdcsink.differential.workload.Hazards;
import io.cdcsink.differential.workload.Migrations;
import io.cdcsink.differential.workload.Operator;
import io.cdcsink.differential.workload.Transactions;
import io.cdcsink.differential.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** One seed: its databases, its work and its verdict. Closing it removes all that it made. */
final class SeedRun implements AutoCloseable {
  private static final int ROUNDS = 2;
  private static final int TRANSACTIONS_PER_ROUND = 10;
  private static final int MOST_COMPLAINTS = 5;
  private static final int DOCUMENTS_EVERY = 7;
  private static final int DOCUMENTS_FIRST = 5;
  private static final int BACKFILL_EVERY = 9;

  private final Dialect dialect;
  private final long seed;
  private final StreamKind stream;
  private final Chance chance;
  private final SourceDatabase source;
  private final List<Copy> copies = new ArrayList<>();
  private final RandomTables random;
  private final List<Table> tables;
  private final Operator operator;
  private final Pipelines pipelines;
  private final Causes causes = new Causes();
  final Pipelines.Destinations destinations;

  SeedRun(Servers servers, Dialect dialect, long seed) {
    this.dialect = dialect;
    this.seed = seed;
    stream = dialect.streamOf(seed);
    chance = new Chance(seed);
    String name = "seed_" + UUID.randomUUID().toString().substring(0, 8);
    source = servers.newSource(dialect, name);
    var postgres = new PostgresCopy(servers.postgres, name + "_copy");
    destinations =
        new Pipelines.Destinations(
            postgres.url(), servers.elasticsearch.url(), servers.redis.url(), name + "-");
    copies.add(postgres);
    if (stream != StreamKind.SAME_TYPES) {
      copies.add(new ElasticsearchCopy(servers.elasticsearch, destinations.prefix()));
      copies.add(new RedisCopy(destinations.redis(), destinations.prefix()));
    }
    TypeCatalog types =
        stream == StreamKind.EMBEDDED
            ? source.types().without(ConnectorLosses::isInfiniteInterval)
            : source.types().without(ConnectorLosses::include);
    random =
        new RandomTables(types, source.identities(), stream == StreamKind.AVRO, chance.split());
    tables = random.tables();
    operator = new Operator(source, postgres.session());
    pipelines = new Pipelines(destinations, tables, stream, chance.percent(50));
    if (dialect == Dialect.POSTGRES
        && stream != StreamKind.SAME_TYPES
        && seed % DOCUMENTS_EVERY == DOCUMENTS_FIRST) {
      tables.forEach(table -> table.values().add(Column.LINK));
      var joined = new JoinedCopy(source, tables, destinations.redis(), destinations.prefix());
      copies.add(joined);
      pipelines.join(joined::documents);
    }
  }

  Result run() {
    try {
      work();
      return compare();
    } catch (Pipelines.Stopped stop) {
      return judge(List.of("stop: " + stop.getMessage()), new Findings());
    } catch (RuntimeException e) {
      List<String> chain =
          Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
              .map(Throwable::toString)
              .toList();
      return result(
          Verdict.FAILED, List.of("error: " + String.join(", from ", chain)), new Findings());
    }
  }

  private void work() {
    tables.forEach(operator::create);
    var transactions = new Transactions(source, tables, chance.split());
    transactions.fill();
    try (Feed feed = feed()) {
      var work = new Workload(source, random, transactions, operator, stream, feed, causes);
      var migrations = new Migrations(work, chance.split());
      feed.start();
      for (int round = 0; round < ROUNDS; round++) {
        transactions.run(TRANSACTIONS_PER_ROUND);
        if (chance.percent(50)) {
          feed.interrupt();
        }
        if (chance.percent(50)) {
          migrations.migrate(chance.oneOf(tables));
        }
        if (chance.percent(50)) {
          feed.start();
        }
      }
      if (feed instanceof EmbeddedFeed embedded && seed % BACKFILL_EVERY == 0) {
        Table table = chance.oneOf(tables);
        if (table.takesUpdates() && chance.percent(50)) {
          migrations.addUnloggedDefault(table);
        }
        operator.note("backfill");
        embedded.backfillDuring(() -> transactions.run(TRANSACTIONS_PER_ROUND));
        feed.catchUp();
        return;
      }
      transactions.run(TRANSACTIONS_PER_ROUND);
      end(work, migrations, chance.oneOf(tables));
    }
  }

  private void end(Workload work, Migrations migrations, Table table) {
    boolean embedded = stream == StreamKind.EMBEDDED;
    if (embedded && table.takesUpdates() && chance.percent(10)) {
      migrations.endWithUnloggedDefault(table, pipelines::notices);
      return;
    }
    // Few tables have partitions, so their hazards would hardly come up at the others' rate.
    int percentWithHazard = !embedded ? 8 : table.partitioned() ? 80 : 25;
    if (table.takesUpdates() && chance.percent(percentWithHazard)) {
      new Hazards(work, chance.split()).plant(table);
    }
    work.feed().catchUp();
  }

  private Feed feed() {
    if (stream != StreamKind.EMBEDDED) {
      return new ConnectorFeed(source, stream, pipelines, chance.split());
    }
    tables.stream()
        .filter(table -> !table.takesUpdates())
        .forEach(
            table ->
                causes.plant("a table with no replica identity", table.name(), "replica identity"));
    return new EmbeddedFeed(source, tables, pipelines, chance.split());
  }

  /** Judges the copies as they are now. */
  Result compare() {
    return judge(List.of(), Copy.checkAll(source, tables, copies));
  }

  private Result judge(List<String> stops, Findings findings) {
    List<String> complaints =
        Stream.concat(
                stops.stream(),
                pipelines.deadLetters().stream().map(letter -> "dead letter: " + letter))
            .distinct()
            .toList();
    List<String> unplanted =
        complaints.stream()
            .filter(complaint -> causes.namedBy(complaint).isEmpty())
            .limit(MOST_COMPLAINTS)
            .toList();
    if (!complaints.isEmpty() && unplanted.isEmpty()) {
      List<String> named =
          complaints.stream()
              .flatMap(complaint -> causes.namedBy(complaint).stream())
              .distinct()
              .toList();
      return result(Verdict.STOPPED_AS_PLANTED, named, new Findings());
    }
    List<String> failures = new ArrayList<>(unplanted);
    failures.addAll(findings.differences());
    return result(failures.isEmpty() ? Verdict.RIGHT : Verdict.FAILED, failures, findings);
  }

  private Result result(Verdict verdict, List<String> remarks, Findings findings) {
    return new Result(
        dialect, seed, verdict, remarks, operator.history(), findings.cells(), findings.searches());
  }

  @Override
  public void close() {
    try (source) {
      copies.forEach(Copy::close);
    }
  }
}
