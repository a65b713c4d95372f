package io.cdcsink.benchmark.worker;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.benchmark.destination.Destination;
import io.cdcsink.benchmark.workload.Rows;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.Health;
import java.util.Map;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** cdcsink as the README sets it up. */
public final class OurPipeline {
  private OurPipeline() {}

  /** The defaults for empty text, else "LANES:BATCH:BUFFER", with the last two in changes. */
  public static Delivery delivery(String tuning) {
    Delivery defaults = Delivery.defaults();
    if (tuning.isEmpty()) {
      return defaults;
    }
    if (!tuning.matches("\\d{1,9}:\\d{1,9}:\\d{1,9}")) {
      throw new IllegalArgumentException("--tuned takes LANES:BATCH:BUFFER, such as 4:5000:100000");
    }
    int[] numbers = Stream.of(tuning.split(":", -1)).mapToInt(Integer::parseInt).toArray();
    return defaults
        .withLanes(numbers[0])
        .withBatch(numbers[1], defaults.batchBytes() * numbers[1] / defaults.batchRecords())
        .withBuffer(numbers[2], defaults.bufferBytes() * numbers[2] / defaults.bufferRecords());
  }

  static void run(Job job, Delivery delivery, Sink sink) throws InterruptedException {
    KafkaSource.Builder source =
        KafkaSource.builder()
            .bootstrapServers(job.kafka())
            .groupId(job.group())
            .topics(job.topics().toArray(String[]::new))
            .property("interceptor.classes", Signals.class.getName());
    CdcPipeline.Builder builder =
        CdcPipeline.from((job.live() ? source : source.stopAtEnd()).build())
            .dedupe()
            .delivery(delivery);
    if (job.destination() == Destination.Kind.POSTGRES && !job.schemas()) {
      job.topics().stream()
          .map(topic -> topic.substring(topic.lastIndexOf('.') + 1))
          .forEach(table -> builder.types(table, Map.of(Rows.TIME, "timestamp(6)")));
    }
    try (RunningPipeline running = builder.to(sink).start()) {
      if (job.live()) {
        while (running.summary().records() < job.changes()
            && running.health().state() != Health.State.FAILED) {
          Thread.sleep(100);
        }
        running.stop();
      }
      running.completion().block();
    }
  }

  static Sink sink(Job job) {
    return switch (job.destination()) {
      case NONE -> Sink.of("none", batch -> Mono.empty());
      case REDIS -> RedisSink.builder(job.url()).build();
      case POSTGRES -> PostgresSink.builder(job.url()).sameTypesAsSource().build();
      case ELASTICSEARCH -> ElasticsearchSink.builder(job.url()).build();
    };
  }
}
