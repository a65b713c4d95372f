package io.cdcsink.redis.internal.client;

import static java.util.stream.Collectors.joining;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A text that changes when a primary restarts or is replaced: the replication ids. Where INFO does
 * not give them, any new connection has to count as a restart.
 */
final class Generation {
  private static final Pattern REPLICATION_ID = Pattern.compile("master_replid:(\\w+)");

  private final Map<StatefulRedisConnection<?, ?>, Link> links = new ConcurrentHashMap<>();

  Mono<String> of(Flux<StatefulRedisConnection<byte[], byte[]>> primaries) {
    return primaries.flatMap(this::of).sort().collect(joining(","));
  }

  private Mono<String> of(StatefulRedisConnection<byte[], byte[]> primary) {
    Link link = links.get(primary);
    if (link != null) {
      return Mono.just(link.id);
    }
    return primary
        .reactive()
        .info("replication")
        .onErrorComplete(RedisFailures::isDenied)
        .map(REPLICATION_ID::matcher)
        .filter(Matcher::find)
        .map(id -> id.group(1))
        .switchIfEmpty(Mono.fromSupplier(() -> links.computeIfAbsent(primary, Link::new).id));
  }

  /** A user's own client reconnects by itself. */
  private static final class Link implements RedisConnectionStateListener {
    volatile String id = UUID.randomUUID().toString();

    Link(StatefulRedisConnection<?, ?> connection) {
      connection.addListener(this);
    }

    @Override
    public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
      id = UUID.randomUUID().toString();
    }
  }
}
