package io.cdcsink.examples;

import io.cdcsink.CdcPipeline;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.stores.PostgresCheckpoints;

/**
 * Keeps the shop's tables in another PostgreSQL database, with the checkpoints beside them, so that
 * a restored backup goes on from its own place. Create the tables with
 * proof/captures/pg-shop/schema.sql.
 *
 * <p>{@code bin/example ReadReplica KAFKA POSTGRES_URL}
 */
public final class ReadReplica {
  private ReadReplica() {}

  public static void main(String[] args) {
    var source =
        KafkaSource.builder()
            .bootstrapServers(args[0])
            .groupId("replica")
            .topicPattern("shop\\.public\\..*")
            .build();

    // The stream has no schemas, so the replica's columns say how to decode its values.
    CdcPipeline.from(source)
        .dedupe()
        .checkpoints(PostgresCheckpoints.of(args[1]))
        .to(PostgresSink.builder(args[1]).sameTypesAsSource().build())
        .run()
        .block();
  }
}
