package io.cdcsink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.Verify;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.internal.WrongRow;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** The manual's SQL on real streams. */
class CapturesTest {
  @TempDir Path folder;

  private CdcPipeline.Builder pipeline(String name) {
    Capture capture = Capture.named(name);
    CdcPipeline.Builder pipeline =
        CdcPipeline.from(FileSource.of(capture.file()))
            .deadLetters(new MemoryDeadLetters())
            .filter(change -> !change.key().isNone() || change.operation() == Operation.TRUNCATE);
    return name.endsWith("schemas") ? pipeline : capture.declareTypes(pipeline);
  }

  private static Sink recording(List<Change> log) {
    return new Sink() {
      @Override
      public boolean wantsEveryChange() {
        return true;
      }

      @Override
      public Mono<List<Outcome>> write(Batch batch) {
        log.addAll(batch.changes());
        return Mono.just(batch.allApplied());
      }

      @Override
      public Mono<Void> truncate(Change truncate) {
        return write(new Batch(List.of(truncate))).then();
      }
    };
  }

  /** Two runs of the whole log, the first in many commits. Returns the log's changes. */
  private List<Change> loadTwice(String name, Histories histories) {
    List<Change> log = new CopyOnWriteArrayList<>();
    var refused = new MemoryDeadLetters();
    pipeline(name)
        .deadLetters(refused)
        .delivery(Delivery.defaults().withBatch(200, 1 << 20))
        .to(histories.sink().commitSize(100_000).build(), recording(log))
        .run()
        .block();
    pipeline(name).to(histories.sink().build()).run().block();
    Set<String> refusedIds =
        refused.letters().stream().map(letter -> letter.change().id()).collect(Collectors.toSet());
    assertThat(log)
        .filteredOn(change -> refusedIds.contains(change.id()))
        .hasSameSizeAs(refused.letters())
        .allMatch(change -> change.isPartial() && change.key().id().equals("30"));
    log.stream()
        .filter(change -> !refusedIds.contains(change.id()))
        .collect(
            Collectors.groupingBy(
                change -> change.table().name(),
                Collectors.mapping(Change::id, Collectors.toSet())))
        .forEach(
            (table, ids) -> assertThat(histories.count(table)).as(table).isEqualTo(ids.size()));
    Verification verification = Verify.of(pipeline(name).to(histories.sink().build())).run();
    assertThat(verification.copies().get("iceberg").examples())
        .extracting(found -> found.kind() + " " + found.key())
        .isEqualTo(refusedIds.isEmpty() ? List.of() : List.of("MISSING 30"));
    assertThat(verification.isClean()).as("%s", verification).isEqualTo(refusedIds.isEmpty());
    return log;
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-restart", "pg-snapshot-tie"})
  void theCurrentRowsAreTheDatabases(String name) {
    var histories = new Histories(folder);
    Capture capture = Capture.named(name);
    loadTwice(name, histories);

    assertThat(wrongRows(capture, histories::current)).isEmpty();
    assertThat(wrongRows(capture, histories::currentByStandardSql)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-toast", "pg-toast-schemas"})
  void keepsUnchangedLargeValuesAndAppliesTruncates(String name) {
    var histories = new Histories(folder);
    List<Change> log = loadTwice(name, histories);

    assertThat(log)
        .anyMatch(Change::isPartial)
        .anyMatch(change -> change.operation() == Operation.TRUNCATE);
    // That article got its key with placeholders, so its large values are nowhere in its changes.
    assertThat(wrongRows(Capture.named(name), histories::current))
        .extracting(WrongRow::id)
        .containsExactly("30");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-types", "mysql-types"})
  void countsEachChangeOnceAndVerifies(String name) {
    assertThat(loadTwice(name, new Histories(folder))).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-restart", "pg-toast-schemas"})
  void theRowsAtATimeAreThoseOfTheLogUpToThen(String name) {
    var histories = new Histories(folder);
    List<Instant> times =
        loadTwice(name, histories).stream().map(Change::sourceTime).distinct().sorted().toList();

    for (int quarter = 1; quarter < 4; quarter++) {
      Instant time = times.get(times.size() * quarter / 4);
      MemorySink then = MemorySink.create();
      pipeline(name).filter(change -> !change.sourceTime().isAfter(time)).to(then).run().block();
      Capture.named(name)
          .keys()
          .forEach(
              (table, key) ->
                  assertThat(
                          compare(
                              table,
                              then.rows(table),
                              Histories.byKey(histories.at(table, time), key)))
                      .isEmpty());
    }
  }

  private static List<WrongRow> wrongRows(Capture capture, Function<String, List<Row>> query) {
    return capture.keys().entrySet().stream()
        .flatMap(
            table ->
                compare(
                    table.getKey(),
                    capture.expected(table.getKey()),
                    Histories.byKey(query.apply(table.getKey()), table.getValue()))
                    .stream())
        .toList();
  }

  /** A history has JSON as text, and no column that has only been null and has no type. */
  private static List<WrongRow> compare(
      String table, Map<String, Row> expected, Map<String, Row> found) {
    Map<String, Row> actual = new HashMap<>(found);
    expected.forEach(
        (id, wanted) ->
            wanted
                .toMap()
                .forEach(
                    (column, value) ->
                        actual.computeIfPresent(
                            id,
                            (same, row) ->
                                row.with(
                                    column,
                                    row.get(column) instanceof String text
                                            && (value instanceof Map
                                                || value instanceof List
                                                || value instanceof Json)
                                        ? Json.parse(text)
                                        : row.get(column)))));
    return WrongRow.between(table, expected, actual);
  }
}
