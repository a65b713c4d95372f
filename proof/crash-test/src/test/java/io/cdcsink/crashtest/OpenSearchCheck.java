package io.cdcsink.crashtest;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.crashtest.check.Findings;
import io.cdcsink.crashtest.check.History;
import io.cdcsink.crashtest.harness.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The faults that reach a search server, with OpenSearch in Elasticsearch's place. */
class OpenSearchCheck {
  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void noFaultBreaksAGuarantee() throws Exception {
    List<Fault> faults =
        List.of(
            Fault.LATE_WRITES, Fault.LOSE_REPLIES, Fault.KILL_ELASTICSEARCH, Fault.DELETE_INDEX);
    try (var servers = new Servers(Servers.Search.OPENSEARCH);
        var run =
            new CrashRun(servers, new History(3_000, 1), 2, 1, Path.of("target", "opensearch"))) {
      Findings findings = run.run(faults).findings();
      assertThat(findings.counts()).as(findings.toString()).isEmpty();
    }
  }
}
