package io.cdcsink.benchmark.worker;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.benchmark.workload.Rows;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.status.Health;
import java.util.Map;

/** cdcsink as the README sets it up. */
final class OurPipeline {
  private OurPipeline() {}

  static void run(Job job) throws InterruptedException {
    KafkaSource.Builder source =
        KafkaSource.builder()
            .bootstrapServers(job.kafka())
            .groupId(job.group())
            .topics(job.workload().topics().toArray(String[]::new))
            .properties(Signals.OUR_PROPERTIES);
    CdcPipeline.Builder builder =
        CdcPipeline.from((job.live() ? source : source.stopAtEnd()).build()).dedupe();
    if (job.scenario().schemas && !job.workload().schemas()) { // declared in place of the schemas
      job.workload()
          .tableNames()
          .forEach(table -> builder.types(table, Map.of(Rows.TIME, "timestamp(6)")));
    }
    try (RunningPipeline running = builder.to(job.scenario().sink(job.url())).start()) {
      if (job.live()) {
        while (running.summary().records() < job.workload().changes()
            && running.health().state() != Health.State.FAILED) {
          Thread.sleep(20);
        }
        running.stop();
      }
      running.completion().block();
    }
  }
}
