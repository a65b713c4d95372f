package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Streams.record;
import static io.cdcsink.pipeline.Streams.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.format.VersionSource;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.Origin;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.KafkaServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

/** Versions that go by arrival, when a key moves from one log to another. */
class ArrivalTest {
  private static final String ROW = "{'id':1,'n':%d}";

  private final MemorySink sink = MemorySink.create();

  static Stream<Arguments> formats() {
    String unversioned = "{'op':'u','source':{'table':'items'},'after':" + ROW + "}";
    return Stream.of(
        Arguments.of(Formats.rows(), ROW),
        Arguments.of(Formats.auto(), "{'id':1,'n':%d,'__op':'u'}"),
        Arguments.of(Formats.auto().versionFrom(VersionSource.offset()), unversioned),
        Arguments.of(Formats.auto().versionFrom(VersionSource.column("id")), unversioned),
        Arguments.of(
            Formats.auto(), "{'operation':'u','table':'items','timestamp':5,'after':" + ROW + "}"),
        Arguments.of(
            Formats.auto(), "{'op':'u','source':{'table':'items','scn':'5'},'after':" + ROW + "}"),
        Arguments.of(
            Formats.auto(),
            "{'database':'d','table':'items','type':'insert','ts':5,'data':" + ROW + "}"));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void theLaterWriteWinsWhateverItsOffsetAndOutranksAGuardOfABareOffset(
      Format format, String value) {
    SourceRecord second = at(7000, value.formatted(2)).from(Origin.of("a", 100));

    run(format, at(5000, value.formatted(1)));
    run(format, second);
    run(format, at(3, value.formatted(3)).from(Origin.of("b", 101)));
    run(format, second);

    assertThat(rows(sink)).containsExactly(ROW.formatted(3));
    assertThat(decode(format, second).id())
        .isEqualTo(decode(format, at(7000, value.formatted(2))).id());
  }

  @ParameterizedTest
  @MethodSource("formats")
  void twoWritesToTwoLogsAtOneTimeStopTheRunUnlessTheyAreAlike(Format format, String value) {
    run(format, at(9, value.formatted(1)).from(Origin.of("a", 100)));
    run(format, at(4, value.formatted(1)).from(Origin.of("b", 100)));

    assertThatThrownBy(() -> run(format, at(5, value.formatted(2)).from(Origin.of("b", 100))))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("no known order");
  }

  @Test
  void aNullValueDeletesARowThatCameFromAnotherLogSinceTheRecordBeforeIt() {
    run(Formats.rows(), at(9, ROW.formatted(1)).from(Origin.of("a", 100)));

    run(
        Formats.rows(),
        record("{'id':2}", "{'id':2}").from(Origin.of("b", 50)),
        at(1, null).from(Origin.of("b", 101)));

    assertThat(sink.rows("items")).containsOnlyKeys("2");
  }

  @Test
  void aNullValueThatOpensANewPartitionDeletesAFlattenedRow() {
    run(Formats.flattened(), at(9, "{'id':1,'__op':'c'}").from(Origin.of("a", 100)));

    run(Formats.flattened(), at(0, null).from(Origin.of("b", 101)));

    assertThat(sink.rows("items")).isEmpty();
  }

  @Test
  void aDeadLetterKeepsItsRecordsOriginSoThatItRanksAsItWouldHave(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("dead.jsonl");
    Origin origin = Origin.of("a", 100);

    Pipelines.from(FluxSource.resuming(offset -> Flux.just(at(9, "{").from(origin))))
        .deadLetters(FileDeadLetters.of(file))
        .to(sink)
        .run()
        .block();

    DeadLetter letter = DeadLetter.fromJson(Files.readString(file));
    assertThat(letter.records().get(0).record().origin()).isEqualTo(origin);
  }

  @Test
  void kafkaOrdersAPartitionByOffsetAcrossARestartAndTwoByTheirTimestamps() throws Exception {
    var topic = new KafkaTopic(KafkaServer.shared(), 2);
    long now = System.currentTimeMillis();
    try (var producer = topic.producer(Map.of())) {
      // Each run's partition and timestamp. The producer's clock steps back in the second.
      long[][] writes = {{0, now - 500}, {0, now - 900}, {1, now}};
      for (int n = 0; n < writes.length; n++) {
        byte[] value = ROW.formatted(n).replace('\'', '"').getBytes(UTF_8);
        producer
            .send(
                new ProducerRecord<>(
                    topic.name, (int) writes[n][0], writes[n][1], new byte[] {'1'}, value))
            .get();

        run(Formats.rows(), topic.source().stopAtEnd().build());

        assertThat(sink.rows(topic.name).get("1").get("n")).isEqualTo((long) n);
      }
    }
  }

  @Test
  void aFileWithOtherContentsWinsAndTheSameFileChangesNothing(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("items.jsonl");
    String line = "{\"topic\":\"items\",\"key\":\"1\",\"value\":{\"n\":%d}}\n";
    Files.writeString(file, line.formatted(1) + line.formatted(2));
    run(Formats.rows(), FileSource.of(file));
    long written = Files.getLastModifiedTime(file).toMillis();
    await().until(() -> System.currentTimeMillis() > written + 20);

    Files.writeString(file, line.formatted(3));
    run(Formats.rows(), FileSource.of(file));
    run(Formats.rows(), FileSource.of(file));

    assertThat(rows(sink)).containsExactly("{'n':3}");
    List<Change> sent = Pipelines.sent(sink);
    assertThat(sent.get(sent.size() - 1).version()).isEqualTo(sent.get(sent.size() - 2).version());
  }

  @Test
  void aFluxsSecondRunOutranksItsFirst() {
    run(Formats.rows(), FluxSource.of(Flux.just(at(0, ROW.formatted(1)), at(0, ROW.formatted(2)))));
    long ended = System.currentTimeMillis();
    await().until(() -> System.currentTimeMillis() > ended);

    run(Formats.rows(), FluxSource.of(Flux.just(at(0, ROW.formatted(3)))));

    assertThat(rows(sink)).containsExactly(ROW.formatted(3));
  }

  private static SourceRecord at(long offset, String value) {
    return record("{'id':1}", value).atOffset(offset);
  }

  private static Change decode(Format format, SourceRecord record) {
    return format.decoder(record.topic(), null).decode(record).get(0);
  }

  private void run(Format format, SourceRecord... records) {
    run(format, FluxSource.resuming(offset -> Flux.just(records)));
  }

  private void run(Format format, Source source) {
    Pipelines.from(source).format(format).dedupe().to(sink).run().block();
  }
}
