package io.cdcsink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.redis.internal.client.Checks;
import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.Endpoint;
import io.cdcsink.redis.internal.client.OwnKeys;
import io.cdcsink.redis.internal.client.RedisFailures;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.redis.internal.invalidation.KeyRule;
import io.cdcsink.redis.internal.invalidation.KeyTemplate;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Deletes the keys that each change affects, from a cache that the application fills. By default
 * that is "{table}:{id}". It stores nothing, since deleting twice is harmless. Thread-safe; for one
 * run at a time.
 *
 * <pre>{@code
 * RedisInvalidationSink.builder(url).keysFor("users", "user:{id}", "email:{row.email}").build()
 * }</pre>
 */
public final class RedisInvalidationSink implements Sink {
  private final String name;
  private final Connection connection;
  private final List<KeyRule> rules;
  private final boolean acceptsMissingOldRows;

  private RedisInvalidationSink(Builder builder) {
    name = builder.name;
    connection = new Connection(builder.endpoint, RedisSink.TIMEOUT);
    acceptsMissingOldRows = builder.acceptsMissingOldRows;
    rules =
        builder.rules.isEmpty()
            ? List.of(KeyRule.of(null, new KeyTemplate(RedisSink.DEFAULT_KEY)))
            : List.copyOf(builder.rules);
  }

  /** See {@link RedisSink#builder(String)}. */
  public static Builder builder(String url) {
    return new Builder(Endpoint.of(url));
  }

  /** See {@link RedisSink#builder(RedisClient)}. */
  public static Builder builder(RedisClient client) {
    return new Builder(Endpoint.of(client));
  }

  /** See {@link RedisSink#builder(RedisClient)}. */
  public static Builder builder(RedisClusterClient client) {
    return new Builder(Endpoint.of(client));
  }

  @Override
  public String name() {
    return name;
  }

  /** A value that a column held only between two changes has a key too. */
  @Override
  public boolean wantsEveryChange() {
    return true;
  }

  /** Opening changes nothing. */
  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return open().thenMany(Flux.empty());
  }

  @Override
  public Mono<Void> open() {
    // This sink's Redis user needs none of our keys, and Redis checks the command first.
    return connection.open(
        session ->
            session
                .commands()
                .unlink(OwnKeys.named(Checks.PROBE_KEY))
                .onErrorComplete(RedisFailures::isKeyDenied)
                .then());
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.defer(
        () -> {
          Set<String> keys = new HashSet<>();
          List<Outcome> outcomes = collect(batch, keys);
          List<byte[]> distinct = keys.stream().map(key -> key.getBytes(UTF_8)).toList();
          return connection.use(session -> unlink(session, distinct)).then(Mono.just(outcomes));
        });
  }

  private List<Outcome> collect(Batch batch, Set<String> keys) {
    List<Outcome> outcomes = new ArrayList<>();
    Set<Map.Entry<Table, Key>> failed = new HashSet<>();
    for (Change change : batch.changes()) {
      var row = Map.entry(change.table(), change.key());
      try {
        if (failed.contains(row)) {
          throw new RetryLaterException("an earlier change to its row failed");
        }
        rules.forEach(rule -> rule.addKeys(change, acceptsMissingOldRows, keys));
        outcomes.add(Outcome.applied());
      } catch (CdcException e) {
        failed.add(row);
        outcomes.add(Outcome.failed(e));
      }
    }
    return outcomes;
  }

  private static Flux<Long> unlink(Session session, List<byte[]> keys) {
    return session.bySlot(
        keys, Function.identity(), some -> session.commands().unlink(some.toArray(byte[][]::new)));
  }

  /** A truncate does not say which rows there were, so it stops the pipeline if it matters. */
  @Override
  public Mono<Void> truncate(Change truncate) {
    return rules.stream().noneMatch(rule -> rule.covers(truncate))
        ? Mono.empty()
        : Mono.error(
            new SetupException(
                ("Table %s was truncated, and the keys of its rows are not known. Clear them from"
                        + " the cache, and filter truncates out to go on.")
                    .formatted(truncate.table())));
  }

  @Override
  public Mono<Void> close() {
    return connection.close();
  }

  /**
   * Each call of {@code keys} or {@code keysFor} adds to the earlier ones. Does no I/O, and throws
   * IllegalArgumentException for a bad argument. Not thread-safe.
   */
  public static final class Builder {
    private final List<KeyRule> rules = new ArrayList<>();
    private Endpoint endpoint;
    private boolean acceptsMissingOldRows;
    private String name = "redisInvalidation";

    private Builder(Endpoint endpoint) {
      this.endpoint = endpoint;
    }

    /** See {@link Sink#name()}. Default "redisInvalidation". */
    public Builder name(String name) {
      this.name = Arguments.text("A sink's name", name);
      return this;
    }

    /**
     * Templates for every table. Besides what a {@link Naming#template} has, {row.COLUMN} gives one
     * key from the old row and one from the new, unless the column is null there.
     */
    public Builder keys(String template, String... more) {
      templates(template, more).forEach(parsed -> rules.add(KeyRule.of(null, parsed)));
      return this;
    }

    /** Like {@link #keys(String, String...)}, for one table: "users" or "public.users". */
    public Builder keysFor(String table, String template, String... more) {
      templates(template, more).forEach(parsed -> rules.add(KeyRule.of(table, parsed)));
      return this;
    }

    /** Must not block. If it throws, its change becomes a dead letter. */
    public Builder keys(Function<Change, ? extends Collection<String>> affected) {
      rules.add(new KeyRule(null, affected, change -> {}));
      return this;
    }

    /**
     * Goes on when a change lacks the old value of a {row.COLUMN}, whose key then stays in the
     * cache. Default: such a change stops the pipeline.
     */
    public Builder acceptMissingOldRows() {
      acceptsMissingOldRows = true;
      return this;
    }

    /** See {@link RedisSink.Builder#credentials}. */
    public Builder credentials(String username, String password) {
      endpoint = endpoint.withCredentials(username, password);
      return this;
    }

    /** See {@link RedisSink.Builder#caCertificate}. */
    public Builder caCertificate(Path pem) {
      endpoint = endpoint.withCaCertificate(pem);
      return this;
    }

    /** Makes the sink. */
    public RedisInvalidationSink build() {
      return new RedisInvalidationSink(this);
    }

    private static List<KeyTemplate> templates(String first, String... more) {
      return Stream.concat(Stream.of(first), Stream.of(more)).map(KeyTemplate::new).toList();
    }
  }
}
