package io.cdcsink.examples;

import io.cdcsink.CdcPipeline;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.redis.RedisInvalidationSink;

/**
 * Removes what each change makes out of date from a cache that the application fills.
 *
 * <p>{@code bin/example CacheInvalidation KAFKA REDIS_URL}
 */
public final class CacheInvalidation {
  private CacheInvalidation() {}

  public static void main(String[] args) {
    var source =
        KafkaSource.builder()
            .bootstrapServers(args[0])
            .groupId("cache")
            .topicPattern("shop\\.public\\..*")
            .build();
    var cache =
        RedisInvalidationSink.builder(args[1])
            // {row.email} gives the new address, and the old one if the source sends old rows.
            .keysFor("customers", "customer:{id}", "login:{row.email}")
            .keysFor("orders", "order-page:{id}")
            .keysFor("order_items", "order-page:{key.order_id}")
            .acceptMissingOldRows()
            .build();

    CdcPipeline.from(source).to(cache).run().block();
  }
}
