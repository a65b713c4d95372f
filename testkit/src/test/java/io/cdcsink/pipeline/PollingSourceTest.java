package io.cdcsink.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.source.PolledPage;
import io.cdcsink.source.PollingSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.Health;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class PollingSourceTest {
  private final List<SourceRecord> log = new CopyOnWriteArrayList<>();
  private final MemorySink sink = MemorySink.create();
  private final MemoryCheckpoints store = new MemoryCheckpoints();

  private void append(int count, long millis) {
    for (int i = 0; i < count; i++) {
      log.add(
          SourceRecord.of(
              "log",
              "{\"id\":%d}".formatted(log.size()),
              """
              {"op":"c","table":"items","version":1,"ts_ms":%d,"after":{"id":%d}}"""
                  .formatted(millis, log.size())));
    }
  }

  private Mono<PolledPage> pageAfter(String cursor, int size) {
    int from = cursor.isEmpty() ? 0 : Integer.parseInt(cursor);
    List<SourceRecord> page = log.stream().skip(from).limit(size).toList();
    return Mono.just(PolledPage.of(page, String.valueOf(from + page.size())));
  }

  private static Instant timeOf(SourceRecord record) {
    return Instant.ofEpochMilli(
        (Long) Row.fromJson(new String(record.value(), UTF_8)).get("ts_ms"));
  }

  private static Mono<List<SourceRecord>> from(List<SourceRecord> log, Instant time, int limit) {
    return Mono.just(
        log.stream()
            .filter(record -> !timeOf(record).isBefore(time))
            .sorted(Comparator.comparing(PollingSourceTest::timeOf))
            .limit(limit)
            .toList());
  }

  private RunSummary drain(PollingSource.Builder source) {
    return CdcPipeline.from(source.stopAtEnd().build())
        .checkpoints(store)
        .to(sink)
        .run()
        .block(Duration.ofSeconds(60));
  }

  @Test
  void goesOnFromTheCheckpointedCursor() {
    append(5, 1);
    drain(PollingSource.builder("log", cursor -> pageAfter(cursor, 2)));
    append(3, 1);

    assertThat(drain(PollingSource.builder("log", cursor -> pageAfter(cursor, 2))).records())
        .isEqualTo(3);
    assertThat(sink.rows("items")).hasSize(8);
    assertThat(store.saved.get("log").position()).isEqualTo(new Position(8, "8"));
  }

  private void geode(String operation, String entity, String city) {
    log.add(
        SourceRecord.of(
            "shop",
            null,
            """
            {"event_id":"evt_%d","timestamp":"2026-03-02T08:15:00Z","graph":"shop","operation":"%s",
             "entity_type":"node","entity_id":"%s","after":%s}"""
                .formatted(
                    log.size(),
                    operation,
                    entity,
                    city == null
                        ? null
                        : "{\"labels\":[\"Person\"],\"properties\":{\"city\":\"%s\"}}"
                            .formatted(city))));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aGeodeLogWhoseEventsShareOneTimeIsAppliedInOrderAcrossRuns(boolean byTime) {
    PollingSource.Builder source =
        byTime
            ? PollingSource.byTime(
                "geode",
                (time, limit) ->
                    Mono.just(
                        log.stream().filter(e -> !stamp(e).isBefore(time)).limit(limit).toList()),
                PollingSourceTest::stamp,
                2)
            : PollingSource.builder("geode", cursor -> pageAfter(cursor, 2));
    geode("INSERT", "person:7", "Oslo");
    geode("SCHEMA_CHANGE", "index:1", null);
    geode("INSERT", "person:8", "Riga");
    geode("UPDATE", "person:7", "Turku");
    assertThat(drain(source).records()).isEqualTo(4);
    geode("UPDATE", "person:7", "Bergen");
    geode("DELETE", "person:8", null);

    assertThat(drain(source).records()).isEqualTo(2);

    assertThat(sink.rows("person")).containsOnlyKeys("person:7");
    assertThat(sink.rows("person").get("person:7").text("city")).isEqualTo("Bergen");
  }

  private static Instant stamp(SourceRecord event) {
    return Instant.parse(Row.fromJson(new String(event.value(), UTF_8)).text("timestamp"));
  }

  @Test
  void aRecordKeepsItsOffsetWhereverThePagesAreCut() {
    append(7, 1);
    store.saved.put("log", Checkpoint.at(new Position(40, "3")));
    Map<String, Checkpoint> start = Map.copyOf(store.saved);
    for (int size : List.of(1, 3)) {
      store.reset("log", start).block();
      List<Long> offsets = new CopyOnWriteArrayList<>();
      var source = PollingSource.builder("log", c -> pageAfter(c, size)).stopAtEnd().build();
      Format noting =
          Format.of(
              record -> {
                offsets.add(record.offset());
                return List.of();
              });
      CdcPipeline.from(source).format(noting).checkpoints(store).to(sink).run().block();

      assertThat(offsets).containsExactly(40L, 41L, 42L, 43L);
    }
  }

  @Test
  void waitsOutAnOutageAndAPollThatNeverAnswers() {
    var down = new AtomicBoolean(true);
    var polls = new AtomicInteger();
    var source =
        PollingSource.builder(
                "log",
                cursor ->
                    polls.incrementAndGet() == 1
                        ? Mono.never()
                        : down.get() ? Mono.error(new IOException()) : pageAfter(cursor, 10))
            .interval(Duration.ofMillis(10))
            .timeout(Duration.ofMillis(200));
    try (RunningPipeline run = CdcPipeline.from(source.build()).to(sink).start()) {
      await().until(() -> polls.get() > 1 && run.health().state() == Health.State.DOWN);
      down.set(false);
      await().until(() -> run.health().isUp());
      append(2, 1);
      await().until(() -> sink.rows("items").size() == 2);
    }
  }

  @Test
  void anEmptyPageThatIsNotCaughtUpDoesNotEndTheRun() {
    append(2, 1);
    drain(
        PollingSource.builder(
            "log",
            c -> c.isEmpty() ? Mono.just(PolledPage.withMore(List.of(), "0")) : pageAfter(c, 9)));

    assertThat(sink.rows("items")).hasSize(2);
  }

  @Test
  void refusesRecordsThatDoNotMoveTheCursor() {
    append(1, 1);

    assertThatThrownBy(
            () -> drain(PollingSource.builder("log", c -> Mono.just(PolledPage.of(log, "x")))))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("no new cursor");
  }

  @Test
  void readsEachRecordOnceWhenManyShareATimeAcrossPagesAndRestarts() {
    var source =
        PollingSource.byTime("log", (t, n) -> from(log, t, n), PollingSourceTest::timeOf, 4);
    append(3, 1);
    append(30, 2);
    assertThat(drain(source).records()).isEqualTo(33);

    append(2, 2);
    append(5, 3);
    assertThat(drain(source).records()).isEqualTo(7);
    assertThat(sink.rows("items")).hasSize(40);
  }

  @Test
  void skipsNothingWhenRecordsOfOneTimeComeInAnotherOrderEachPoll() {
    append(3, 1);
    append(30, 2);
    append(7, 3);
    var random = new Random(1);
    drain(
        PollingSource.byTime(
            "log",
            (time, limit) -> {
              List<SourceRecord> shuffled = new ArrayList<>(log);
              Collections.shuffle(shuffled, random);
              return from(shuffled, time, limit);
            },
            PollingSourceTest::timeOf,
            4));

    assertThat(sink.rows("items")).hasSize(40);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 500})
  void namesALogThatCapsItsPagesInsideOneTime(int pageSize) {
    append(10, 1);
    append(1, 2);
    var capped =
        PollingSource.byTime(
            "log", (t, n) -> from(log, t, Math.min(n, 6)), PollingSourceTest::timeOf, pageSize);

    assertThatThrownBy(() -> drain(capped)).hasMessageContaining("no more than 6 records");
  }

  @Test
  void namesALogThatIsNotInTimeOrder() {
    append(1, 2);
    append(1, 1);
    var unsorted = PollingSource.byTime("log", (t, n) -> Mono.just(log), PollingSourceTest::timeOf);

    assertThatThrownBy(() -> drain(unsorted)).hasMessageContaining("oldest first");
  }
}
