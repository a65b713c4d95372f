package io.cdcsink.examples;

import io.cdcsink.CdcPipeline;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.source.Source;
import java.util.Map;

/**
 * Reads the shop once, and keeps a copy in Elasticsearch, in PostgreSQL and in Redis. This is the
 * pipeline that bin/demo runs.
 *
 * <p>{@code bin/example ThreeCopies KAFKA ELASTICSEARCH_URL POSTGRES_URL REDIS_URL}
 */
public final class ThreeCopies {
  private ThreeCopies() {}

  public static void main(String[] args) {
    var source =
        KafkaSource.builder()
            .bootstrapServers(args[0])
            .groupId("copies")
            .topicPattern("shop\\.public\\..*")
            .build();

    pipeline(source, args[1], args[2], args[3]).run().block();
  }

  public static CdcPipeline pipeline(
      Source source, String elasticsearch, String postgres, String redis) {
    return CdcPipeline.from(source)
        // This stream has no schemas, so its decimals and JSON come encoded.
        .types("products", Map.of("price", "decimal(10,2)", "attrs", "json"))
        .types("orders", Map.of("total", "decimal(12,2)"))
        .types("order_items", Map.of("unit_price", "decimal(10,2)"))
        .dedupe()
        .to(
            ElasticsearchSink.builder(elasticsearch).target("shop-{table}").build(),
            PostgresSink.builder(postgres).sameTypesAsSource().build(),
            RedisSink.builder(redis).build());
  }
}
