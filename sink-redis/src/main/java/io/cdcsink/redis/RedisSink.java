package io.cdcsink.redis;

import io.cdcsink.change.Change;
import io.cdcsink.redis.internal.Checks;
import io.cdcsink.redis.internal.Connection;
import io.cdcsink.redis.internal.Endpoint;
import io.cdcsink.redis.internal.Session;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.cluster.RedisClusterClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps a copy of each row in Redis: by default as a JSON string at "{table}:{id}", for ever. A
 * guard in a key of its own stops an older change from undoing a newer one. Thread-safe, and can be
 * opened again after it is closed.
 *
 * <pre>{@code
 * RedisSink.builder("redis://localhost:6379").ttl(Duration.ofHours(1)).build()
 * }</pre>
 */
public final class RedisSink implements Sink {
  static final Duration TIMEOUT = Duration.ofSeconds(15);
  static final String DEFAULT_KEY = "{table}:{id}";

  private final String name;
  private final Connection connection;
  private final RowKeys keys;
  private final Layout layout;
  private final Expiry expiry;
  private final int replicas;
  private final Copy copy;

  private RedisSink(Builder builder) {
    name = builder.name;
    connection = new Connection(builder.endpoint, TIMEOUT);
    keys = new RowKeys(builder.key, name);
    layout = builder.layout;
    expiry = Expiry.of(builder.ttl, builder.tombstoneRetention);
    replicas = builder.replicas;
    copy = new RedisCopy(connection, builder.key, keys, layout, builder.ttl != null);
  }

  /**
   * For {@code redis://[[user]:password@]host[:port][/database]}, {@code rediss://} with TLS, or
   * {@code redis-sentinel://host:port,host:port#primary-name}. For a Cluster, name any one node.
   */
  public static Builder builder(String url) {
    return new Builder(Endpoint.of(url));
  }

  /** Opens a connection of its own to the client's URI, and never shuts the client down. */
  public static Builder builder(RedisClient client) {
    return new Builder(Endpoint.of(client));
  }

  /** See {@link #builder(RedisClient)}. */
  public static Builder builder(RedisClusterClient client) {
    return new Builder(Endpoint.of(client));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Mono<Void> open() {
    return connection.open(this::check);
  }

  private Mono<Void> check(Session session) {
    List<String> commands =
        new ArrayList<>(List.of("get", "mget", "set", "mset", "exists", "type"));
    commands.addAll(layout.commands());
    return Checks.scriptsMayRun(session, commands)
        .thenMany(session.primaries().concatMap(node -> node.scan(ScanArgs.Builder.limit(1))))
        .then(
            Checks.warnOfEviction(
                session, expiry::letsGuardsBeEvictedBy, "guards, which lets old rows come back"));
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.fromSupplier(() -> new Writer(batch, keys, layout, expiry))
        .flatMap(writer -> replicated(writer::send).then(Mono.fromSupplier(writer::outcomes)));
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return Mono.defer(() -> replicated(new Truncation(truncate, keys, layout)::apply));
  }

  private Mono<Void> replicated(Function<Session, Flux<?>> work) {
    return connection
        .use(session -> Flux.<Object>concat(work.apply(session), session.awaitReplicas(replicas)))
        .then();
  }

  @Override
  public Copy copy() {
    return copy;
  }

  @Override
  public @Nullable Duration retention() {
    return expiry.tombstone() == 0 ? null : Duration.ofMillis(expiry.tombstone());
  }

  @Override
  public Mono<Void> close() {
    return connection.close();
  }

  /** Does no I/O, and throws IllegalArgumentException for a bad argument. Not thread-safe. */
  public static final class Builder {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Endpoint endpoint;
    private String name = "redis";
    private Naming key = Naming.template(DEFAULT_KEY);
    private Layout layout = Layout.JSON;
    private @Nullable Duration ttl;
    private @Nullable Duration tombstoneRetention;
    private int replicas;

    private Builder(Endpoint endpoint) {
      this.endpoint = endpoint;
    }

    /** See {@link Sink#name()}. Default "redis". */
    public Builder name(String name) {
      require(!name.isBlank(), "A sink's name cannot be blank");
      this.name = name;
      return this;
    }

    /** A {@link Naming#template} with {id} or {key.COLUMN} in it. Default "{table}:{id}". */
    public Builder key(String template) {
      Naming naming = Naming.template(template);
      require(
          template.replace("{{", "").matches("(?s).*\\{(id}|key\\.).*"),
          "Key '" + template + "' would be the same for every row. Add {id} or {key.COLUMN}");
      return key(naming);
    }

    /** Must give each row a key of its own, and the same one every time. */
    public Builder key(Naming naming) {
      key = naming;
      return this;
    }

    /** Stores each row as a JSON string. This is the default. */
    public Builder asJson() {
      layout = Layout.JSON;
      return this;
    }

    /** Stores each row as a hash, with a field for each column that is not null. */
    public Builder asHash() {
      layout = Layout.HASH;
      return this;
    }

    /**
     * Lets a row expire this long after its last change. Its guard lives on for the {@link
     * #tombstoneRetention}, or else 7 days. Default: nothing expires.
     */
    public Builder ttl(Duration ttl) {
      this.ttl = checked(ttl, "The TTL");
      return this;
    }

    /**
     * How long the guard of a deleted or expired row is kept. After that, a replay can bring an
     * older row back. Default: for ever, unless there is a {@link #ttl}.
     */
    public Builder tombstoneRetention(Duration retention) {
      tombstoneRetention = checked(retention, "The tombstone retention");
      return this;
    }

    /**
     * Counts a write as done only once this many replicas of each primary have it, so that a
     * failover to one of them loses nothing. Fewer is an outage. Default 0.
     */
    public Builder waitForReplicas(int count) {
      require(count >= 0, "The number of replicas cannot be negative");
      replicas = count;
      return this;
    }

    /** In place of the URL's. On a server with only a password, the user is "default". */
    public Builder credentials(String user, String password) {
      endpoint = endpoint.withCredentials(user, password);
      return this;
    }

    /** A PEM file of the authorities to trust, for a rediss URL. Default: the JVM's. */
    public Builder caCertificate(Path pem) {
      endpoint = endpoint.withCaCertificate(pem);
      return this;
    }

    public RedisSink build() {
      return new RedisSink(this);
    }

    private static Duration checked(Duration duration, String what) {
      require(
          duration.compareTo(Duration.ofMillis(1)) >= 0 && duration.compareTo(LONGEST) <= 0,
          what + " must be from 1 ms to 100 years");
      return duration;
    }

    private static void require(boolean condition, String message) {
      if (!condition) {
        throw new IllegalArgumentException(message);
      }
    }
  }
}
