package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNull;

import co.elastic.clients.elasticsearch.ElasticsearchAsyncClient;
import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Keeps a document per row, with its guard in the field {@code _cdc}. By default the index is the
 * table's name in lower case, and the id is the key. A missing index is created, with mappings from
 * the columns' types. Thread-safe; for one run at a time.
 */
public final class ElasticsearchSink implements Sink {
  private final String name;
  private final Supplier<Connection> connector;
  private final Places.Settings places;
  private final Map<String, List<String>> unindexed;
  private final @Nullable Duration tombstoneRetention;
  private volatile @Nullable Session session;

  private ElasticsearchSink(Builder builder, Supplier<Connection> connector) {
    this.name = builder.name;
    this.connector = connector;
    this.places =
        new Places.Settings(
            builder.target.except(builder.exceptions),
            builder.id,
            builder.routing,
            builder.renames);
    this.unindexed = Map.copyOf(builder.unindexed);
    this.tombstoneRetention = builder.tombstoneRetention;
  }

  /**
   * Begins a sink with connections of its own, to one node or to several separated by commas.
   *
   * @param url such as "https://search.example.com:9200"; it may hold a user and a password
   */
  public static Builder builder(String url) {
    ClientVersion.check();
    return new Builder(Endpoint.parse(url), null);
  }

  /** Uses your own client, and leaves it open. */
  public static Builder builder(ElasticsearchAsyncClient client) {
    ClientVersion.check();
    return new Builder(null, client);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Map<String, String> settings(Table table) {
    Naming routing = places.routing();
    return Map.of(
        "target",
        places.index().describe(table),
        "id",
        places.id().describe(table),
        "routing",
        routing == null ? "" : routing.describe(table));
  }

  @Override
  public Mono<Void> open() {
    return Mono.fromSupplier(
            () -> session = new Session(connector.get(), new Places(places), unindexed))
        .subscribeOn(Schedulers.boundedElastic())
        .flatMap(opened -> opened.open(tombstoneRetention));
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.defer(() -> opened().write(batch));
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return Mono.defer(() -> opened().truncate(truncate));
  }

  @Override
  public Copy copy() {
    return new ElasticsearchCopy(this::opened);
  }

  @Override
  public Marks marks() {
    return new ElasticsearchMarks(this::opened);
  }

  @Override
  public @Nullable Duration retention() {
    return tombstoneRetention;
  }

  @Override
  public Mono<Void> close() {
    return Mono.defer(
        () -> {
          Session closing = session;
          session = null;
          return closing == null ? Mono.empty() : closing.close();
        });
  }

  private Session opened() {
    Session open = session;
    if (open == null) {
      throw new SetupException("it is not open. One sink object serves one run at a time");
    }
    return open;
  }

  /** Builds a sink, with no I/O. A bad argument is an IllegalArgumentException. Not thread-safe. */
  public static final class Builder {
    private final @Nullable ElasticsearchAsyncClient client;
    private final Map<String, List<String>> unindexed = new HashMap<>();
    private final Map<String, Naming> exceptions = new HashMap<>();
    private @Nullable Endpoint endpoint;
    private String name = "elasticsearch";
    private Naming target = Naming.template("{table}");
    private Naming id = Naming.template("{id}");
    private @Nullable Naming routing;
    private Renames renames = Renames.NONE;
    private @Nullable Duration tombstoneRetention;

    private Builder(@Nullable Endpoint endpoint, @Nullable ElasticsearchAsyncClient client) {
      this.endpoint = endpoint;
      this.client = client;
    }

    /** See {@link Sink#name()}. Default "elasticsearch". */
    public Builder name(String name) {
      this.name = Arguments.text("A sink's name", name);
      return this;
    }

    /** An index or alias, as a {@link Naming#template}; lower-cased. Default "{table}". */
    public Builder target(String template) {
      return target(Naming.template(template));
    }

    /** Gives the index or alias, which is then lower-cased. */
    public Builder target(Naming target) {
      this.target = requireNonNull(target);
      return this;
    }

    /** Like {@link #target(String)}, for one source table: "orders" or "public.orders". */
    public Builder targetFor(String table, String template) {
      exceptions.put(table, Naming.template(template));
      return this;
    }

    /** As a {@link Naming#template}. Default "{id}". */
    public Builder id(String template) {
      return id(Naming.template(template));
    }

    /** Gives the document's id: one of its own for each row of an index. */
    public Builder id(Naming id) {
      this.id = requireNonNull(id);
      return this;
    }

    /** As a {@link Naming#template}, such as "{key.tenant_id}". Default: none. */
    public Builder routing(String template) {
      return routing(Naming.template(template));
    }

    /** An empty name means no routing. */
    public Builder routing(Naming routing) {
      this.routing = requireNonNull(routing);
      return this;
    }

    /**
     * Stores these columns without indexing them. In an index of your own, JSON whose shape varies
     * by row needs that. Set it before the column is first mapped. Default: none.
     */
    public Builder unindexed(String table, String... columns) {
      unindexed.put(table, List.of(columns));
      return this;
    }

    /**
     * Purges tombstones after this long. A replay older than that can bring a deleted row back.
     * Default: they are kept for ever.
     */
    public Builder tombstoneRetention(Duration retention) {
      tombstoneRetention = Arguments.duration("The tombstone retention", retention);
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

    /** In place of the URL's. Not for your own client. */
    public Builder credentials(String username, String password) {
      endpoint = ownEndpoint().withBasicAuth(username, password);
      return this;
    }

    /** The key's "encoded" form, as Elasticsearch gave it. */
    public Builder apiKey(String encoded) {
      endpoint = ownEndpoint().withApiKey(encoded);
      return this;
    }

    /** Trusts the authorities in this PEM file. Default: those that the JVM trusts. */
    public Builder caCertificate(Path pem) {
      endpoint = ownEndpoint().withCaCertificate(pem);
      return this;
    }

    private Endpoint ownEndpoint() {
      if (endpoint == null) {
        throw new IllegalArgumentException("Credentials and TLS are set on your own client");
      }
      return endpoint;
    }

    /** Makes the sink. */
    public ElasticsearchSink build() {
      ElasticsearchAsyncClient given = client;
      return new ElasticsearchSink(
          this, given != null ? () -> Connection.borrowing(given) : ownEndpoint()::connect);
    }
  }
}
