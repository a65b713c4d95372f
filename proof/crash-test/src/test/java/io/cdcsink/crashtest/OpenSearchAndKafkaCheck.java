package io.cdcsink.crashtest;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.crashtest.check.Checker;
import io.cdcsink.crashtest.check.Findings;
import io.cdcsink.crashtest.check.History;
import io.cdcsink.crashtest.check.Item;
import io.cdcsink.crashtest.check.Violation;
import io.cdcsink.crashtest.harness.Servers;
import io.cdcsink.source.SourceRecord;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The faults that reach OpenSearch or the Kafka sink, which the short form leaves out. */
class OpenSearchAndKafkaCheck {
  private static final History HISTORY = new History(3_000, 1);

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void noFaultBreaksAGuarantee() throws Exception {
    List<Fault> faults =
        List.of(
            Fault.KILL_CONSUMER,
            Fault.FREEZE_CONSUMER,
            Fault.KILL_KAFKA,
            Fault.LATE_WRITES,
            Fault.LOSE_REPLIES,
            Fault.KILL_ELASTICSEARCH,
            Fault.DELETE_INDEX);
    try (var servers = new Servers(Servers.Sinks.OPENSEARCH_AND_KAFKA);
        var run = new CrashRun(servers, HISTORY, 2, 1, Path.of("target", "opensearch"))) {
      Findings findings = run.run(faults).findings();
      assertThat(findings.counts()).as(findings.toString()).isEmpty();

      servers.kafka.publish(List.of(SourceRecord.of(Item.TABLE, "-1", "{\"after\":{}}")));
      new Checker(HISTORY, findings).checkCopy("Kafka", servers.copies().get("Kafka"));
      assertThat(findings.counts()).as("after a row was planted").containsOnlyKeys(Violation.WRONG);
    }
  }
}
