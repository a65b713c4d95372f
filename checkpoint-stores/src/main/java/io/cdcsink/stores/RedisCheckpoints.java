package io.cdcsink.stores;

import static io.cdcsink.redis.internal.client.Script.argument;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.redis.internal.client.Checks;
import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.Endpoint;
import io.cdcsink.redis.internal.client.Eviction;
import io.cdcsink.redis.internal.client.OwnKeys;
import io.cdcsink.redis.internal.client.Script;
import io.cdcsink.redis.internal.client.Session;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.cluster.RedisClusterClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps a pipeline's checkpoints in the hash "cdcsink/checkpoints:PIPELINE", on one server, behind
 * Sentinel or on a Cluster. Needs the module redis-client, which sink-redis brings. Thread-safe.
 */
public final class RedisCheckpoints implements CheckpointStore {
  /** Shorter than the engine waits for a load, so that a connection that hangs is replaced. */
  private static final Duration TIMEOUT = Duration.ofSeconds(4);

  private static final int RACES_TO_LOSE = 5;
  private static final Script SAVE = Script.of(RedisCheckpoints.class, "save.lua");
  private static final Script RESET = Script.of(RedisCheckpoints.class, "reset.lua");

  private final Endpoint endpoint;
  private final boolean acceptsEviction;
  private final Connection connection;

  private RedisCheckpoints(Endpoint endpoint) {
    this(endpoint, false);
  }

  private RedisCheckpoints(Endpoint endpoint, boolean acceptsEviction) {
    this.acceptsEviction = acceptsEviction;
    this.endpoint = endpoint;
    connection = new Connection(endpoint, TIMEOUT);
  }

  /** For a URL as {@code RedisSink.builder} takes it. Does no I/O. */
  public static RedisCheckpoints of(String url) {
    return new RedisCheckpoints(Endpoint.of(url));
  }

  /** Opens a connection of its own to the client's URI, and never shuts the client down. */
  public static RedisCheckpoints of(RedisClient client) {
    return new RedisCheckpoints(Endpoint.of(client));
  }

  /** See {@link #of(RedisClient)}. */
  public static RedisCheckpoints of(RedisClusterClient client) {
    return new RedisCheckpoints(Endpoint.of(client));
  }

  /** A store that logs in with these, in place of the URL's. */
  public RedisCheckpoints withCredentials(String username, String password) {
    return new RedisCheckpoints(endpoint.withCredentials(username, password), acceptsEviction);
  }

  /** A store that trusts the authorities in a PEM file, for a rediss URL. Default: the JVM's. */
  public RedisCheckpoints withCaCertificate(Path pem) {
    return new RedisCheckpoints(endpoint.withCaCertificate(pem), acceptsEviction);
  }

  /**
   * A store that runs on a server that may evict any key. An evicted checkpoint looks like one that
   * was never saved. Default: such a {@code maxmemory-policy} stops the pipeline.
   */
  public RedisCheckpoints acceptEviction() {
    return new RedisCheckpoints(endpoint, true);
  }

  /** Opening leaves no key behind. */
  @Override
  public Flux<Finding> check() {
    return open().thenMany(Flux.empty());
  }

  @Override
  public Mono<Void> open() {
    return connection.open(
        session ->
            Checks.scriptsMayRun(session, List.of("hgetall", "hget", "hset"))
                .then(
                    new Eviction("checkpoints", Eviction::takesAnyKey, acceptsEviction)
                        .check(session)));
  }

  @Override
  public Mono<Map<String, Checkpoint>> load(String pipeline) {
    return connection
        .use(session -> read(session, pipeline))
        .single()
        .map(
            stored -> {
              Map<String, Checkpoint> checkpoints = new HashMap<>();
              stored.forEach(
                  (partition, json) ->
                      checkpoints.put(partition, parse(pipeline, partition, json)));
              return checkpoints;
            });
  }

  /** Compares here and swaps in Redis, since Lua would round a large offset. */
  @Override
  public Mono<Void> save(String pipeline, Map<String, Checkpoint> checkpoints) {
    return connection
        .use(
            session ->
                read(session, pipeline)
                    .flatMap(
                        stored ->
                            SAVE.run(
                                session,
                                List.of(key(pipeline)),
                                swaps(pipeline, stored, checkpoints))))
        .repeat(RACES_TO_LOSE)
        .takeUntil(List::isEmpty)
        .last()
        .flatMap(
            changed ->
                changed.isEmpty()
                    ? Mono.empty()
                    : Mono.error(
                        new UnavailableException(
                            "another instance keeps saving the same partition")));
  }

  private static List<byte[]> swaps(
      String pipeline, Map<String, String> stored, Map<String, Checkpoint> checkpoints) {
    List<byte[]> swaps = new ArrayList<>();
    checkpoints.forEach(
        (partition, next) -> {
          String seen = stored.get(partition);
          if (seen == null
              || parse(pipeline, partition, seen).position().offset() <= next.position().offset()) {
            Stream.of(partition, seen == null ? "" : seen, next.toJson())
                .forEach(text -> swaps.add(argument(text)));
          }
        });
    return swaps;
  }

  @Override
  public Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints) {
    List<byte[]> fields =
        checkpoints.entrySet().stream()
            .flatMap(
                entry -> Stream.of(argument(entry.getKey()), argument(entry.getValue().toJson())))
            .toList();
    return connection.use(session -> RESET.run(session, List.of(key(pipeline)), fields)).then();
  }

  @Override
  public Mono<Void> lease(String pipeline, Duration term) {
    byte[] key = leaseKey(pipeline);
    return connection
        .use(
            session ->
                term.isZero()
                    ? session.commands().del(key).then()
                    : session.commands().set(key, argument(""), SetArgs.Builder.px(term)).then())
        .then();
  }

  @Override
  public Mono<Boolean> isLeased(String pipeline) {
    return connection.use(session -> session.commands().get(leaseKey(pipeline))).hasElements();
  }

  private static byte[] leaseKey(String pipeline) {
    return OwnKeys.named("running:" + pipeline);
  }

  @Override
  public Mono<Void> close() {
    return connection.close();
  }

  private static Mono<Map<String, String>> read(Session session, String pipeline) {
    return session
        .commands()
        .hgetall(key(pipeline))
        .collectMap(
            field -> new String(field.getKey(), UTF_8),
            field -> new String(field.getValue(), UTF_8))
        .onErrorMap(
            error -> String.valueOf(error.getMessage()).startsWith("WRONGTYPE"),
            error ->
                new SetupException(
                    "The checkpoints in %s are damaged: it is no hash. Restore it, or remove it to read from the start."
                        .formatted(describe(pipeline))));
  }

  private static Checkpoint parse(String pipeline, String partition, String json) {
    return Checkpoint.fromJson(json, "of " + partition + " in " + describe(pipeline));
  }

  private static String describe(String pipeline) {
    return "the Redis key " + new String(key(pipeline), UTF_8);
  }

  private static byte[] key(String pipeline) {
    return OwnKeys.named("checkpoints:" + pipeline);
  }
}
