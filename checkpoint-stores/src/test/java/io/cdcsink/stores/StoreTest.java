package io.cdcsink.stores;

import static io.cdcsink.testkit.TestChange.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.contract.CheckpointStoreContract;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.server.KafkaServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The contract, and what each store must do with real sources. */
abstract class StoreTest extends CheckpointStoreContract {
  final String name = "stores-" + UUID.randomUUID();

  static Map<String, Checkpoint> at(long offset) {
    return Map.of("p0", Checkpoint.at(Position.at(offset)));
  }

  static <T> T use(CheckpointStore store, Function<CheckpointStore, Mono<T>> work) {
    try {
      return store.open().then(Mono.defer(() -> work.apply(store))).block();
    } finally {
      store.close().block();
    }
  }

  /** How a run with this store fails to start. */
  static AbstractThrowableAssert<?, ?> failureOf(CheckpointStore store) {
    var pipeline =
        CdcPipeline.from(MemorySource.of(insert("orders", 1)))
            .name("shop")
            .checkpoints(store)
            .to(MemorySink.create());
    return assertThatThrownBy(() -> pipeline.run().block()).isInstanceOf(SetupException.class);
  }

  static String traceOf(Throwable error) {
    var trace = new StringWriter();
    error.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  @Test
  void aFileSourceGoesOnWhereItStopped(@TempDir Path folder) throws IOException {
    List<String> lines = Files.readAllLines(Capture.named("pg-toast").file()).subList(0, 3);
    Path file = Files.write(folder.resolve("records.jsonl"), lines.subList(0, 2));
    CdcPipeline pipeline = pipeline(FileSource.of(file));
    assertThat(pipeline.run().block().records()).isEqualTo(2);

    Files.write(file, lines);

    assertThat(pipeline.run().block().records()).isOne();
  }

  @Test
  void withKafkaTheGroupFollowsAndARecreatedTopicIsReported() throws Exception {
    KafkaServer kafka = KafkaServer.shared();
    CdcPipeline pipeline =
        pipeline(
            KafkaSource.builder()
                .bootstrapServers(kafka.bootstrapServers())
                .groupId(name)
                .topics(name)
                .stopAtEnd()
                .build());
    publish(kafka, 5);
    pipeline.run().block();
    publish(kafka, 2);
    assertThat(pipeline.run().block().records()).isEqualTo(2);
    assertThat(kafka.committed(name)).isEqualTo(7);

    try (Admin admin = kafka.admin()) {
      admin.deleteTopics(List.of(name)).all().get();
      await().until(() -> !admin.listTopics().names().get().contains(name));
    }
    publish(kafka, 3);
    assertThatThrownBy(() -> pipeline.run().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("re-created");

    use(newStore(), store -> store.reset(name, Map.of()));

    assertThat(pipeline.run().block().records()).isEqualTo(3);
  }

  @Test
  void ofSavesThatRaceTheHighestStays() {
    CheckpointStore store = newStore();

    var stored =
        use(
            store,
            open ->
                Flux.just(3, 9, 1, 7, 5)
                    .flatMap(offset -> open.save(name, at(offset)))
                    .then(open.load(name)));

    assertThat(stored).isEqualTo(at(9));
  }

  @Test
  void staysOpenUntilTheLastRunThatSharesItEnds() {
    CheckpointStore store = newStore();

    var stored = use(store, open -> open.open().then(open.close()).then(open.load(name)));

    assertThat(stored).isEmpty();
  }

  private CdcPipeline pipeline(Source source) {
    return CdcPipeline.from(source).name(name).checkpoints(newStore()).to(MemorySink.create());
  }

  private void publish(KafkaServer kafka, int count) {
    kafka.publish(
        IntStream.range(0, count)
            .mapToObj(id -> insert("orders", id).toRecord())
            .map(record -> new SourceRecord(name, 0, record.key(), record.value(), List.of()))
            .toList());
  }
}
