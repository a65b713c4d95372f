package io.cdcsink.elasticsearch;

import io.cdcsink.CdcPipeline;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.sink.Delivery;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.List;
import java.util.UUID;

/** Runs pipelines for the tests. Each is a new process as far as the sink can tell. */
final class Deliveries {
  private Deliveries() {}

  static String newName() {
    return "t" + UUID.randomUUID().toString().substring(0, 8);
  }

  static SinkSummary deliver(ElasticsearchSink.Builder sink, TestChange... changes) {
    return CdcPipeline.from(MemorySource.of(changes))
        .dedupe()
        .to(sink.build())
        .run()
        .block()
        .sink("elasticsearch");
  }

  static List<DeadLetter> deadLettersOf(ElasticsearchSink.Builder sink, TestChange... changes) {
    var queue = new MemoryDeadLetters();
    CdcPipeline.from(MemorySource.of(changes))
        .deadLetters(queue)
        .delivery(Delivery.defaults().withLanes(1))
        .to(sink.build())
        .run()
        .block();
    return queue.letters();
  }
}
