package io.cdcsink.redis;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.Endpoint;
import io.cdcsink.redis.internal.client.Eviction;
import io.cdcsink.redis.internal.guard.RowKeys;
import io.cdcsink.redis.internal.marks.RedisMarks;
import io.cdcsink.redis.internal.verify.RedisCopy;
import io.cdcsink.redis.internal.write.Expiry;
import io.cdcsink.redis.internal.write.GuardedWriter;
import io.cdcsink.redis.internal.write.Layout;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps a copy of each row in Redis: by default as a JSON string at "{table}:{id}", for ever. A
 * guard in a key of its own stops an older change from undoing a newer one. Thread-safe; for one
 * run at a time.
 *
 * <pre>{@code
 * RedisSink.builder("redis://localhost:6379").ttl(Duration.ofHours(1)).build()
 * }</pre>
 */
public final class RedisSink implements Sink {
  static final Duration TIMEOUT = Duration.ofSeconds(15);
  static final String DEFAULT_KEY = "{table}:{id}";
  private static final int BATCH_RECORDS = 5_000;

  private final String name;
  private final Naming target;
  private final GuardedWriter writer;
  private final Eviction eviction;
  private final Copy copy;
  private final Marks marks;

  private RedisSink(Builder builder) {
    name = builder.name;
    var connection = new Connection(builder.endpoint, TIMEOUT);
    target = builder.target.except(builder.exceptions);
    var keys = new RowKeys(target, builder.isTemplate, name, builder.renames);
    var expiry = Expiry.of(builder.ttl, builder.tombstoneRetention);
    int replicas = builder.replicas;
    writer = new GuardedWriter(connection, keys, builder.layout, expiry, replicas);
    eviction =
        new Eviction(
            "guards, which lets old rows come back",
            expiry::letsGuardsBeEvictedBy,
            builder.acceptsEviction);
    copy =
        new RedisCopy(
            connection,
            target,
            keys,
            builder.layout,
            () -> expiry.row() > 0 || eviction.excusesMissingKeys());
    marks =
        new RedisMarks(
            connection, session -> session.awaitReplicas(replicas).then(eviction.check(session)));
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
  public Map<String, String> settings(Table table) {
    String key = target.describe(table);
    String type = writer.layout().type();
    return writer.expiry().row() == 0
        ? Map.of("target", key, "as", type)
        : Map.of("target", key, "as", type, "ttl", "");
  }

  /** Opening leaves no key behind. */
  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return writer
        .connection()
        .open(session -> Mono.empty())
        .thenMany(Finding.ifRefused(writer.connection().use(writer::checkPermissions).then()))
        .concatWith(Finding.ifRefused(writer.connection().use(eviction::check).then()));
  }

  @Override
  public Mono<Void> open() {
    return writer
        .connection()
        .open(session -> writer.checkPermissions(session).then(eviction.check(session)));
  }

  /** A batch is many short calls, and a longer run of them leaves the server idle less often. */
  @Override
  public Delivery defaultDelivery() {
    Delivery usual = Delivery.defaults();
    return usual.withBatch(BATCH_RECORDS, usual.batchBytes());
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return writer.write(batch);
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return writer.truncate(truncate);
  }

  @Override
  public Copy copy() {
    return copy;
  }

  @Override
  public Marks marks() {
    return marks;
  }

  @Override
  public @Nullable Duration retention() {
    long millis = writer.expiry().tombstone();
    return millis == 0 ? null : Duration.ofMillis(millis);
  }

  @Override
  public Mono<Void> close() {
    return writer.connection().close();
  }

  /** Builds a sink, with no I/O. A bad argument is an IllegalArgumentException. Not thread-safe. */
  public static final class Builder {
    private final Map<String, Naming> exceptions = new HashMap<>();

    private Endpoint endpoint;
    private String name = "redis";
    private Naming target = Naming.template(DEFAULT_KEY);
    private boolean isTemplate = true;
    private Layout layout = Layout.JSON;
    private @Nullable Duration ttl;
    private @Nullable Duration tombstoneRetention;
    private int replicas;
    private boolean acceptsEviction;
    private Renames renames = Renames.NONE;

    private Builder(Endpoint endpoint) {
      this.endpoint = endpoint;
    }

    /** See {@link Sink#name()}. Default "redis". */
    public Builder name(String name) {
      this.name = Arguments.text("A sink's name", name);
      return this;
    }

    /**
     * The row's key, as a {@link Naming#template}. With no {id} or {key.COLUMN} in it, ":{id}" is
     * added. Default "{table}:{id}".
     */
    public Builder target(String template) {
      target = RowKeys.template(template);
      isTemplate = true;
      return this;
    }

    /** Gives the whole key: one of its own for each row, and the same one every time. */
    public Builder target(Naming target) {
      this.target = requireNonNull(target);
      isTemplate = false;
      return this;
    }

    /** Like {@link #target(String)}, for one source table: "orders" or "public.orders". */
    public Builder targetFor(String table, String template) {
      exceptions.put(table, RowKeys.template(template));
      return this;
    }

    /**
     * Stores each row as a hash, with a field for each column that is not null. Default: as a JSON
     * string.
     */
    public Builder asHash() {
      layout = Layout.HASH;
      return this;
    }

    /**
     * Lets a row expire this long after its last change. Its guard lives on for the {@link
     * #tombstoneRetention}, or else 7 days. Default: nothing expires.
     */
    public Builder ttl(Duration ttl) {
      this.ttl = Arguments.duration("The TTL", ttl);
      return this;
    }

    /**
     * How long the guard of a deleted or expired row is kept. After that, a replay can bring an
     * older row back. Default: for ever, unless there is a {@link #ttl}.
     */
    public Builder tombstoneRetention(Duration retention) {
      tombstoneRetention = Arguments.duration("The tombstone retention", retention);
      return this;
    }

    /**
     * Counts a write as done only once this many replicas of each primary have it, so that a
     * failover to one of them loses nothing. Fewer is an outage. Default 0.
     */
    public Builder waitForReplicas(int count) {
      replicas = Arguments.between("The number of replicas", count, 0, 1_000);
      return this;
    }

    /**
     * Takes two names for the same tables, after a topic prefix, a database or a table has been
     * renamed. Each is the start of a table's full name, such as "shop" or "shop.db". Without it, a
     * change stops the pipeline if its row was written under another name.
     */
    public Builder renamed(String former, String current) {
      renames = renames.and(former, current);
      return this;
    }

    /**
     * Runs on a server that may evict rows or guards, where a replay can then bring an older row
     * back. Default: such a {@code maxmemory-policy} stops the pipeline.
     */
    public Builder acceptEviction() {
      acceptsEviction = true;
      return this;
    }

    /** In place of the URL's. On a server with only a password, the user is "default". */
    public Builder credentials(String username, String password) {
      endpoint = endpoint.withCredentials(username, password);
      return this;
    }

    /** A PEM file of the authorities to trust, for a rediss URL. Default: the JVM's. */
    public Builder caCertificate(Path pem) {
      endpoint = endpoint.withCaCertificate(pem);
      return this;
    }

    /** Makes the sink. */
    public RedisSink build() {
      return new RedisSink(this);
    }
  }
}
