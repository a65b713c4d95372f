package io.cdcsink.opensearch;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.opensearch.internal.AwsSigner;
import io.cdcsink.search.internal.SearchSink;
import io.cdcsink.search.internal.SinkOptions;
import io.cdcsink.search.internal.http.Authentication;
import io.cdcsink.search.internal.http.Endpoint;
import io.cdcsink.search.internal.server.Product;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/**
 * Keeps a document per row, with its guard in the field {@code _cdc}. By default the index is the
 * table's name in lower case, and the id is the key. A missing index is created, with mappings from
 * the columns' types. Thread-safe; for one run at a time.
 */
public final class OpenSearchSink implements Sink {
  private final SearchSink sink;

  private OpenSearchSink(SearchSink sink) {
    this.sink = sink;
  }

  /**
   * Begins a sink with connections of its own, to one node or to several separated by commas.
   *
   * @param url such as "https://search.example.com:9200"; it may hold a user and a password
   */
  public static Builder builder(String url) {
    return new Builder(Endpoint.parse(Product.OPENSEARCH, url));
  }

  @Override
  public String name() {
    return sink.name();
  }

  @Override
  public Map<String, String> settings(Table table) {
    return sink.settings(table);
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return sink.check(source, samples);
  }

  @Override
  public Mono<Void> open() {
    return sink.open();
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return sink.write(batch);
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return sink.truncate(truncate);
  }

  @Override
  public Mono<Void> checkSoftDelete(Change change, String column) {
    return sink.checkSoftDelete(change, column);
  }

  @Override
  public Copy copy() {
    return sink.copy();
  }

  @Override
  public Marks marks() {
    return sink.marks();
  }

  @Override
  public @Nullable Duration retention() {
    return sink.retention();
  }

  @Override
  public Mono<Void> close() {
    return sink.close();
  }

  /** Builds a sink, with no I/O. A bad argument is an IllegalArgumentException. Not thread-safe. */
  public static final class Builder {
    private final SinkOptions options = new SinkOptions(Product.OPENSEARCH);
    private Endpoint endpoint;

    private Builder(Endpoint endpoint) {
      this.endpoint = endpoint;
    }

    /** See {@link Sink#name()}. Default "opensearch". */
    public Builder name(String name) {
      options.name = Arguments.text("A sink's name", name);
      return this;
    }

    /** An index or alias, as a {@link Naming#template}; lower-cased. Default "{table}". */
    public Builder target(String template) {
      return target(Naming.template(template));
    }

    /** Gives the index or alias, which is then lower-cased. */
    public Builder target(Naming target) {
      options.target = requireNonNull(target);
      return this;
    }

    /** Like {@link #target(String)}, for one source table: "orders" or "public.orders". */
    public Builder targetFor(String table, String template) {
      options.targetByTable.put(table, Naming.template(template));
      return this;
    }

    /** As a {@link Naming#template}. Default "{id}". */
    public Builder id(String template) {
      return id(Naming.template(template));
    }

    /** Gives the document's id: one of its own for each row of an index. */
    public Builder id(Naming id) {
      options.id = requireNonNull(id);
      return this;
    }

    /** As a {@link Naming#template}, such as "{key.tenant_id}". Default: none. */
    public Builder routing(String template) {
      return routing(Naming.template(template));
    }

    /** An empty name means no routing. */
    public Builder routing(Naming routing) {
      options.routing = requireNonNull(routing);
      return this;
    }

    /**
     * Sends each document through this ingest pipeline, which must keep its guard. Default: none.
     */
    public Builder pipeline(String name) {
      options.pipeline = Arguments.text("An ingest pipeline's name", name);
      return this;
    }

    /** Like {@link #pipeline}, for one source table: "orders" or "public.orders". */
    public Builder pipelineFor(String table, String name) {
      options.pipelineByTable.put(table, Arguments.text("An ingest pipeline's name", name));
      return this;
    }

    /**
     * Stores these columns without indexing them. In an index of your own, JSON whose shape varies
     * by row needs that. Set it before the column is first mapped. Default: none.
     */
    public Builder unindexed(String table, String... columns) {
      options.unindexed.put(table, List.of(columns));
      return this;
    }

    /**
     * Maps these arrays of a joined document as {@code nested} in a new index, so that a query can
     * match within one item. A deeper array is named as "lines.parts". Default: none.
     */
    public Builder nested(String document, String... arrays) {
      options.nested.put(document, List.of(arrays));
      return this;
    }

    /**
     * Purges tombstones after this long. A replay older than that can bring a deleted row back.
     * Default: they are kept for ever.
     */
    public Builder tombstoneRetention(Duration retention) {
      options.tombstoneRetention = Arguments.duration("The tombstone retention", retention);
      return this;
    }

    /**
     * Takes two names for the same tables, after a topic prefix, a database or a table has been
     * renamed. Each is the start of a table's full name, such as "shop" or "shop.db". Without it, a
     * change stops the pipeline if its row was written under another name.
     */
    public Builder renamed(String former, String current) {
      options.renames = options.renames.and(former, current);
      return this;
    }

    /** In place of the URL's. */
    public Builder credentials(String username, String password) {
      endpoint = endpoint.with(Authentication.basic(username + ":" + password));
      return this;
    }

    /**
     * Signs each request for Amazon OpenSearch Service in this region, such as "eu-west-1", with
     * credentials from the AWS SDK's default chain. In place of a user and a password.
     */
    public Builder awsRegion(String region) {
      endpoint = endpoint.with(AwsSigner.withDefaultChain(region));
      return this;
    }

    /** Like {@link #awsRegion(String)}, with your own credentials. The provider may block. */
    public Builder awsRegion(String region, AwsCredentialsProvider credentials) {
      endpoint = endpoint.with(new AwsSigner(region, credentials));
      return this;
    }

    /** Trusts the authorities in this PEM file. Default: those that the JVM trusts. */
    public Builder caCertificate(Path pem) {
      endpoint = endpoint.withCaCertificate(pem);
      return this;
    }

    /** Makes the sink. */
    public OpenSearchSink build() {
      return new OpenSearchSink(new SearchSink(options, endpoint::connect));
    }
  }
}
