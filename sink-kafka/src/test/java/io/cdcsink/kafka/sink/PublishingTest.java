package io.cdcsink.kafka.sink;

import static io.cdcsink.kafka.sink.Broker.deliver;
import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Row;
import io.cdcsink.operations.Verify;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

class PublishingTest {
  private static final Broker kafka = Broker.SHARED;
  private final String table = Broker.newName();

  private static KafkaSink.Builder sink() {
    return KafkaSink.builder(kafka.servers());
  }

  private static Sink collecting(List<Change> changes) {
    return Sink.blockingEveryChange("all", batch -> changes.addAll(batch.changes()));
  }

  @Test
  void aSecondPipelineReadsTheSameChanges() {
    List<Change> first = new ArrayList<>();
    List<Change> second = new ArrayList<>();
    TestChange row =
        insert(table, "a:b")
            .with("price", "AxY=")
            .with("doc", "null")
            .with("at", 1)
            .with("bits", "AwI=")
            .with("span", 5)
            .with("raw", "AxY=");
    CdcPipeline.from(MemorySource.of(row, delete(table, "a:b").at(2)))
        .types(
            table,
            Map.of(
                "price",
                "decimal(12,2)",
                "doc",
                "jsonb",
                "at",
                "timestamp(3)",
                "bits",
                "bit(10)",
                "span",
                "interval"))
        .newEpochAt(Instant.parse("2020-01-01T00:00:00Z"))
        .to(sink().everyChange().tombstoneRetention(Duration.ofDays(1)).build(), collecting(first))
        .run()
        .block();
    CdcPipeline.from(kafka.source(table)).to(collecting(second)).run().block();

    Function<Change, List<Object>> facts =
        c ->
            List.of(
                c.table(),
                c.key(),
                c.operation(),
                c.version(),
                c.sourceTime(),
                c.row().toMap(),
                c.row().schema().types(),
                c.row().schema().isConnectWithoutSchema());
    assertThat(second.stream().map(facts)).hasSize(2).isEqualTo(first.stream().map(facts).toList());
    assertThat(kafka.records(table).get(1).value()).isNull();
  }

  @Test
  void aTruncateReachesASecondPipelineOnceAndSparesTheRowsAfterIt() {
    deliver(
        sink().partitions(3).build(),
        insert(table, 1).at(1),
        insert(table, 2).at(2),
        truncate(table).at(5),
        insert(table, 3).at(5));
    var copy = MemorySink.named("copy");
    CdcPipeline.from(kafka.source(table)).to(copy).run().block();
    assertThat(copy.rows(table)).containsOnlyKeys("3");
  }

  @Test
  void nothingThatIsHiddenIsPublished() {
    SourceRecord record =
        update(table, 1)
            .with("ok", true)
            .with("a", "secret")
            .with("b", "secret")
            .before("a", "secret")
            .before("b", "secret")
            .toRecord();
    var headers = List.of(Header.of("copy", "secret"), Header.of("traceparent", "00-1"));
    CdcPipeline.from(
            FluxSource.of(
                Flux.just(new SourceRecord("t", 0, record.key(), record.value(), headers))))
        .map(Mappings.redact("0123456789abcdef", "a"))
        .map(Mappings.drop("b"))
        .to(sink().build())
        .run()
        .block();
    CdcPipeline.from(MemorySource.of(update(table, 2).with("a", "secret").before("a", "secret")))
        .map(Mappings.compute("a", row -> "masked"))
        .to(sink().build())
        .run()
        .block();
    CdcPipeline.from(MemorySource.of(insert(table, 3).with("a", "secret")))
        .keepRows(table, row -> false)
        .to(sink().build())
        .run()
        .block();

    var records = kafka.records(table);
    assertThat(records).hasSize(3).noneMatch(r -> r.value().contains("secret"));
    assertThat(records.get(0).value()).contains("\"before\"");
    assertThat(records.get(0).headers()).extracting(h -> h.key()).containsExactly("traceparent");
  }

  @Test
  void aRecordThatIsTooLargeIsADeadLetter() {
    var letters = new MemoryDeadLetters();
    CdcPipeline.from(
            MemorySource.of(
                insert(table, 1),
                insert(table, 2).with("x", "x".repeat(30_000)),
                insert(table, 3).with("x", "x".repeat(90_000)),
                insert(table, 4)))
        .deadLetters(letters)
        .to(sink().topicConfig("max.message.bytes", "20000").build())
        .run()
        .block();
    assertThat(letters.letters())
        .hasSize(2)
        .allMatch(letter -> letter.reason().contains("too large"));
    assertThat(kafka.rows(table)).containsOnlyKeys("1", "4");
  }

  @Test
  void aTopicThatThePipelineReadsIsRefusedAndAnotherIsVerified() {
    kafka.server().publish(List.of(insert(table, 1).toRecord(), insert(table, 2).toRecord()));
    String topic = "test.public." + table;
    assertThatThrownBy(
            () ->
                CdcPipeline.from(kafka.source(topic))
                    .to(sink().target(topic).build())
                    .run()
                    .block())
        .hasMessageContaining("reads topic " + topic);

    CdcPipeline pipeline = CdcPipeline.from(kafka.source(topic)).to(sink().build());
    pipeline.run().block();
    assertThat(Verify.of(pipeline).run().isClean()).isTrue();
    kafka
        .server()
        .publish(
            List.of(
                SourceRecord.of(table, "1", null),
                SourceRecord.of(table, "2", "{}"),
                SourceRecord.of(table, "9", "{}")));
    var report = Verify.of(pipeline).run().copies().get("kafka");
    assertThat(List.of(report.missing(), report.different(), report.extra())).containsOnly(1L);
  }

  @Test
  void anOutboxKeepsEachEventInOrderThoughItsRowIsDeletedAtOnce() {
    List<TestChange> log = new ArrayList<>();
    for (int id = 0; id < 200; id++) {
      log.add(
          insert("outbox", id)
              .at(2 * id + 1)
              .with("aggregatetype", table)
              .with("aggregateid", "a")
              .with("type", "Made")
              .with("payload", "{\"n\":" + id + "}"));
      log.add(delete("outbox", id).at(2 * id + 2));
    }
    deliver(
        KafkaOutboxSink.builder(kafka.servers()).placement("type:header:eventType").build(),
        log.toArray(TestChange[]::new));
    assertThat(kafka.records("outbox.event." + table))
        .extracting(
            r ->
                r.key()
                    + r.value()
                    + new String(r.headers().lastHeader("id").value(), UTF_8)
                    + new String(r.headers().lastHeader("eventType").value(), UTF_8))
        .isEqualTo(
            IntStream.range(0, 200).mapToObj(id -> "a{\"n\":" + id + "}" + id + "Made").toList());
  }

  @Test
  @Timeout(120) // the broker's cleaner looks every 15 s
  void afterRealCompactionAReplayChangesNothing() {
    Supplier<Sink> compacting =
        () ->
            sink()
                .topicConfig("segment.ms", "1")
                .topicConfig("min.cleanable.dirty.ratio", "0")
                .build();
    TestChange[] old = {insert(table, 1).with("n", "a").with("big", "kept"), insert(table, 2)};
    deliver(compacting.get(), old);
    deliver(
        compacting.get(),
        update(table, 1).at(5).with("n", "b").with("big", TestChange.UNCHANGED),
        delete(table, 2).at(6));
    deliver(compacting.get(), insert(table, 3));
    Flux.interval(Duration.ofMillis(500))
        .onBackpressureDrop()
        .publishOn(Schedulers.boundedElastic(), 1)
        .filter(tick -> kafka.records(table).size() == 3)
        .blockFirst();

    assertThat(deliver(compacting.get(), old).stale()).isEqualTo(2);
    assertThat(kafka.records(table)).hasSize(3);
    assertThat(kafka.rows(table))
        .containsOnlyKeys("1", "3")
        .containsEntry("1", Row.fromJson("{\"id\":1,\"n\":\"b\",\"big\":\"kept\"}"));
  }
}
