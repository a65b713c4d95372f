package io.cdcsink.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One pipeline into Elasticsearch, PostgreSQL and Redis. This is the only module that has all
 * three.
 */
class AllDestinationsTest {
  private static final ElasticsearchServer elasticsearch = ElasticsearchServer.shared();
  private static final RedisServer redis = RedisServer.shared();

  private final MemorySource log = MemorySource.unbounded().end();
  private final PostgresDatabase postgres = PostgresServer.shared().newDatabase();
  private final String prefix = "all" + UUID.randomUUID().toString().substring(0, 8) + "-";
  private final ElasticsearchSink.Builder index =
      ElasticsearchSink.builder(elasticsearch.url()).target(prefix + "{table}");
  private final PostgresSink.Builder replica =
      PostgresSink.builder(postgres.url()).sameTypesAsSource();
  private final RedisSink.Builder cache =
      RedisSink.builder(redis.url()).target(prefix + "{table}:{id}");

  static List<String> captures() {
    return Capture.ORDERING;
  }

  /** The second run remembers no version, so there the guards do the work. */
  @ParameterizedTest
  @MethodSource("captures")
  void aRedeliveredCaptureEndsEqualEverywhere(String name) {
    Capture capture = Capture.named(name);
    postgres.execute(capture.schemaSql());
    List<SourceRecord> stream = Redelivery.of(capture.records(), 11);
    int cut = stream.size() * 2 / 3;

    for (var part : List.of(stream.subList(0, cut), stream.subList(cut, stream.size()))) {
      log.add(part);
      RunSummary summary =
          capture
              .declareTypes(CdcPipeline.from(log))
              .filter(change -> !change.table().name().equals("dbz_signal"))
              .dedupe()
              .to(index.build(), replica.build(), cache.build())
              .run()
              .block();
      assertThat(summary.records()).isEqualTo(part.size());
    }

    assertThat(capture.wrongRows(table -> elasticsearch.rows(prefix + table))).isEmpty();
    assertThat(capture.wrongRows(table -> postgres.rows(table, capture.keys().get(table))))
        .isEmpty();
    assertThat(capture.wrongRows(table -> redis.rows(prefix + table))).isEmpty();
  }
}
