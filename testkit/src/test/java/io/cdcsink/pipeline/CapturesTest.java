package io.cdcsink.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.server.KafkaServer;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CapturesTest {
  static List<String> captures() {
    return Capture.ORDERING;
  }

  @ParameterizedTest
  @MethodSource("captures")
  void aFileEndsEqualToItsDatabase(String name) {
    Capture capture = Capture.named(name);
    MemorySink sink = MemorySink.create();

    capture
        .declareTypes(CdcPipeline.from(FileSource.of(capture.file())))
        .dedupe()
        .to(sink)
        .run()
        .block();

    assertThat(capture.wrongRows(sink::rows)).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("captures")
  void redeliveredItEndsEqualToo(String name) {
    Capture capture = Capture.named(name);
    List<SourceRecord> records = capture.records();
    for (int seed = 0; seed < 6; seed++) {
      MemorySink sink = MemorySink.create();
      var pipeline =
          capture.declareTypes(CdcPipeline.from(MemorySource.of(Redelivery.of(records, seed))));

      (seed % 2 == 0 ? pipeline.dedupe() : pipeline).to(sink).run().block();

      assertThat(capture.wrongRows(sink::rows)).as("seed %d", seed).isEmpty();
    }
  }

  @Test
  void theSnapshotIsRememberedAcrossARestartAtAnyRecord() {
    Capture capture = Capture.named("pg-open-across-snapshot");
    List<SourceRecord> records = capture.records();
    for (int cut = 1; cut < records.size(); cut++) {
      MemorySink sink = MemorySink.create();
      MemorySource source = MemorySource.of(records.subList(0, cut));
      CdcPipeline pipeline = CdcPipeline.from(source).dedupe().to(sink);
      pipeline.run().block();
      source.add(records.subList(cut, records.size()));

      assertThat(pipeline.run().block().records()).isEqualTo(records.size() - cut);
      assertThat(capture.wrongRows(sink::rows)).as("cut at %d", cut).isEmpty();
    }
  }

  @Test
  void throughKafkaItEndsEqualToo() {
    Capture capture = Capture.named("pg-restart");
    KafkaServer kafka = KafkaServer.shared();
    String prefix = "captures-" + UUID.randomUUID() + ".";
    List<SourceRecord> records =
        Redelivery.of(capture.records(), 1).stream()
            .map(r -> new SourceRecord(prefix + r.topic(), 0, r.key(), r.value(), r.headers()))
            .toList();
    kafka.publish(records);
    var source =
        KafkaSource.builder()
            .bootstrapServers(kafka.bootstrapServers())
            .groupId(prefix)
            .topicPattern(prefix + "*")
            .stopAtEnd()
            .build();
    MemorySink sink = MemorySink.create();

    capture.declareTypes(CdcPipeline.from(source)).dedupe().to(sink).run().block();

    assertThat(capture.wrongRows(sink::rows)).isEmpty();
    assertThat(kafka.committed(prefix)).isEqualTo(records.size());
  }
}
