package io.cdcsink.benchmark.destination;

import io.cdcsink.benchmark.plain.PlainElasticsearch;
import io.cdcsink.benchmark.plain.PlainIceberg;
import io.cdcsink.benchmark.plain.PlainKafka;
import io.cdcsink.benchmark.plain.PlainPostgres;
import io.cdcsink.benchmark.plain.PlainRedis;
import io.cdcsink.benchmark.plain.PlainRedisCluster;
import io.cdcsink.benchmark.plain.PlainWriter;
import io.cdcsink.sink.Sink;
import java.net.URI;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;

/**
 * A destination with the stream that is measured into it. A new destination is a {@link
 * Destination}, a {@link PlainWriter} and a constant here.
 */
@SuppressWarnings("ImmutableEnumChecker") // the factories hold no state
public enum Scenario {
  NONE(600_000, false, Nowhere::new, Nowhere::sink, url -> writes -> {}),
  NONE_SCHEMAS(300_000, true, Nowhere::new, Nowhere::sink, url -> writes -> {}),
  REDIS(600_000, false, Redis::new, Redis::sink, PlainRedis::new),
  REDIS_SCHEMAS(300_000, true, Redis::new, Redis::sink, PlainRedis::new),
  REDIS_CLUSTER(300_000, false, ClusteredRedis::new, Redis::sink, PlainRedisCluster::new),
  POSTGRES(300_000, true, Postgres::new, Postgres::sink, PlainPostgres::new),
  ICEBERG(300_000, true, Iceberg::new, Iceberg::sink, PlainIceberg::new),
  ELASTICSEARCH(300_000, false, Elasticsearch::new, Elasticsearch::sink, PlainElasticsearch::new),
  OPENSEARCH(
      300_000,
      false,
      Elasticsearch::openSearch,
      Elasticsearch::openSearchSink,
      PlainElasticsearch::new),
  KAFKA(300_000, false, Kafka::new, Kafka::sink, PlainKafka::new);

  /** The default size of a workload. */
  public final int changes;

  /** Whether envelopes carry schemas, which Debezium's sink needs. */
  public final boolean schemas;

  private final Callable<Destination> server;
  private final Function<String, Sink> sink;
  private final PlainWriter.Factory plainWriter;

  Scenario(
      int changes,
      boolean schemas,
      Callable<Destination> server,
      Function<String, Sink> sink,
      PlainWriter.Factory plainWriter) {
    this.changes = changes;
    this.schemas = schemas;
    this.server = server;
    this.sink = sink;
    this.plainWriter = plainWriter;
  }

  public Destination start() throws Exception {
    return server.call();
  }

  public Sink sink(String url) {
    return sink.apply(url);
  }

  public PlainWriter plainWriter(String url) throws Exception {
    return plainWriter.connect(URI.create(url));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
