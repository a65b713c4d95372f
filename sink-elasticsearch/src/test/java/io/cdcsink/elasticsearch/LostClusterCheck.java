package io.cdcsink.elasticsearch;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Losses that would disturb the other tests of a shared server. */
class LostClusterCheck {
  private static final String KEYWORD =
      "{\"mappings\":{\"properties\":{\"id\":{\"type\":\"keyword\"}}}}";

  private final MemorySource source = MemorySource.of(update("ours", 1), update("users", 1));

  @Test
  void aRestoreLostTombstonesAndTheLossOfAllIndicesAreMended() {
    try (var server = ElasticsearchServer.start(Map.of("path.repo", "backups"))) {
      server.call("PUT", "/users", KEYWORD);
      run(server);
      server.call("PUT", "/_snapshot/r", "{\"type\":\"fs\",\"settings\":{\"location\":\"r\"}}");
      server.call("PUT", "/_snapshot/r/s?wait_for_completion=true", "{\"indices\":\"ours\"}");
      source.add(update("ours", 2).at(2), delete("ours", 1).at(3));
      run(server);

      server.call("POST", "/ours/_close", "");
      server.call("POST", "/_snapshot/r/s/_restore?wait_for_completion=true", "");
      run(server);
      assertThat(server.rows("ours")).containsOnlyKeys("2");

      server.call("DELETE", "/" + StoredGuards.SIDE_INDEX, "");
      assertThat(run(server)).isEqualTo(4);

      server.call("DELETE", "/ours,users," + StoredGuards.SIDE_INDEX, "");
      for (int start = 0; start < 2; start++) {
        assertThatThrownBy(() -> run(server)).hasMessageContaining("index users is gone");
      }
      server.call("PUT", "/users", KEYWORD);
      run(server);
      assertThat(server.rows("ours")).containsOnlyKeys("2");
      assertThat(server.rows("users")).containsOnlyKeys("1");
    }
  }

  private long run(ElasticsearchServer server) {
    var sink = ElasticsearchSink.builder(server.url()).build();
    return CdcPipeline.from(source).to(sink).run().block().records();
  }
}
