package io.cdcsink.crashtest;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.crashtest.check.Findings;
import io.cdcsink.crashtest.check.History;
import io.cdcsink.crashtest.check.JoinedItems;
import io.cdcsink.crashtest.harness.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The faults that reach joined documents and their state, which the short form leaves out. */
class DocumentsCheck {
  private static final History HISTORY = new History(2_000, 1);

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void theDocumentsEndAsTheJoin() throws Exception {
    List<Fault> faults = List.of(Fault.KILL_CONSUMER, Fault.LATE_WRITES, Fault.KILL_POSTGRES);
    try (var servers = new Servers(Servers.Sinks.ELASTICSEARCH_AND_DOCUMENTS);
        var run = new CrashRun(servers, HISTORY, 2, 1, Path.of("target", "documents"))) {
      Findings findings = run.run(faults).findings();
      assertThat(findings.counts()).as(findings.toString()).isEmpty();

      servers.database.execute("DROP TABLE source_items; UPDATE joined_items SET children = '[]'");
      assertThat(new JoinedItems(HISTORY, servers.database).differences())
          .as("after damage")
          .isNotEmpty();
    }
  }
}
