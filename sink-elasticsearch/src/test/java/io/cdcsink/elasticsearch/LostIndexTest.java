package io.cdcsink.elasticsearch;

import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.Endpoint;
import io.cdcsink.search.internal.index.Indices;
import io.cdcsink.search.internal.index.TableOptions;
import io.cdcsink.search.internal.index.UserIndices;
import io.cdcsink.search.internal.server.Product;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class LostIndexTest {
  private static final String KEYWORD =
      "{\"mappings\":{\"properties\":{\"name\":{\"type\":\"keyword\"}}}}";

  private final ElasticsearchServer server = ElasticsearchServer.shared();
  private final String table = Deliveries.newName();
  private final MemorySource source = MemorySource.of(named(1, 1), named(2, 2));

  @Test
  void theUsersIndexIsRefilledOnceTheUserHasCreatedIt() {
    server.call("PUT", "/" + table, KEYWORD);
    run();
    server.call("DELETE", "/" + table, "");

    assertThatThrownBy(this::run)
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Create the index");
    assertThat(server.request("GET", "/" + table, "").status()).isEqualTo(404);

    server.call("PUT", "/" + table, KEYWORD);
    run();
    assertThat(server.rows(table)).containsOnlyKeys("1", "2");
  }

  @Test
  void anIndexThatABulkBroughtBackIsCreatedProperly() {
    var connection =
        new Connection(
            Product.ELASTICSEARCH, Endpoint.parse(Product.ELASTICSEARCH, server.url()).connect());
    var indices = new Indices(connection, new UserIndices(), index -> {});
    Map<String, TableOptions> target = Map.of(table, TableOptions.NONE);
    Runnable deleteUnderAWrite =
        () -> {
          server.call("DELETE", "/" + table, "");
          server.call("PUT", "/" + table + "/_doc/1", "{\"n\":1.5,\"_cdc\":{\"format\":1}}");
        };
    try {
      indices
          .writeTo(
              target,
              () -> Mono.fromRunnable(deleteUnderAWrite).subscribeOn(Schedulers.boundedElastic()))
          .block();

      indices.generations(List.of(table)).block();
      indices.prepare(table, TableOptions.NONE).block();
    } finally {
      connection.close().block();
    }

    assertThat(mapping()).contains("cdcsink").doesNotContain("float");
  }

  @Test
  void anIndexThatIsDeletedWhileTheSourceIsIdleComesBackTheSame() {
    var idle = MemorySource.unbounded().add(named(1, 1), named(2, 2));
    try (RunningPipeline running = CdcPipeline.from(idle).to(sink()).start()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> idle.committed() == 2);
      String before = mapping();

      server.call("DELETE", "/" + table, "");

      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions() // its shard is starting
          .until(() -> server.rows(table).size() == 2 && running.health().isUp());
      assertThat(mapping()).isEqualTo(before);
    }
  }

  @Test
  void aCloneBehindTheAliasIsALossOnlyIfItIsOlder() {
    server.call("PUT", "/" + table + "-1", "{\"aliases\":{\"" + table + "\":{}}}");
    run();
    cloneTo("-1", "-old");
    source.add(named(1, 3), named(3, 4));
    run();

    cloneTo("-1", "-2");
    moveAlias("-1", "-2");
    assertThat(run()).isZero();

    moveAlias("-2", "-old");
    run();
    assertThat(server.rows(table)).containsOnlyKeys("1", "2", "3");
    assertThat(server.rows(table).get("1").text("name")).isEqualTo("v3");
  }

  private void cloneTo(String from, String to) {
    server.call("PUT", "/" + table + from + "/_settings", "{\"blocks.write\":true}");
    server.call(
        "POST",
        "/" + table + from + "/_clone/" + table + to,
        "{\"settings\":{\"index.blocks.write\":false}}");
    server.call("PUT", "/" + table + from + "/_settings", "{\"blocks.write\":false}");
  }

  private void moveAlias(String from, String to) {
    server.call("DELETE", "/" + table + from, "");
    server.call("PUT", "/" + table + to + "/_alias/" + table, "");
  }

  private String mapping() {
    return server
        .request("GET", "/" + table + "/_mapping", "")
        .body()
        .replaceAll("[-0-9a-f]{36}", "UUID");
  }

  private TestChange named(int id, int version) {
    return update(table, id).at(version).with("name", "v" + version);
  }

  private ElasticsearchSink sink() {
    return ElasticsearchSink.builder(server.url()).build();
  }

  private long run() {
    return CdcPipeline.from(source).to(sink()).run().block().records();
  }
}
