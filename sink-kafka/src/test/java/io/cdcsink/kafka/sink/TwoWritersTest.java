package io.cdcsink.kafka.sink;

import static io.cdcsink.kafka.sink.Broker.deliver;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class TwoWritersTest {
  private static final Broker kafka = Broker.SHARED;
  private static final AtomicReference<Runnable> beforeNextSend = new AtomicReference<>(() -> {});
  private final String table = Broker.newName();

  /** Lets another writer come between a sink's look at the topic and its record. */
  public static class Overtaking implements ProducerInterceptor<byte[], byte[]> {
    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      beforeNextSend.getAndSet(() -> {}).run();
      return record;
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void aConsumerThatSeesAbortedRecordsEndsWithTheNewestChangeToo() {
    Sink late =
        KafkaSink.builder(kafka.servers())
            .property("interceptor.classes", Overtaking.class.getName())
            .property("transaction.timeout.ms", 120_000)
            .build();
    beforeNextSend.set(
        () ->
            deliver(
                KafkaSink.builder(kafka.servers()).build(), update(table, 1).at(9).with("n", 9)));
    try {
      var older = new Batch(List.of(update(table, 1).at(5).with("n", 5).toChange()));
      assertThat(late.open().then(late.write(older)).block())
          .singleElement()
          .isInstanceOf(Outcome.Stale.class);
    } finally {
      late.close().block();
    }

    assertThat(kafka.records(table, "read_uncommitted"))
        .extracting(record -> record.value().contains("\"n\":9"))
        .containsExactly(true, false, true);
    assertThat(kafka.rows(table).get("1").get("n")).isEqualTo(9L);
  }
}
