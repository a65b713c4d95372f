package io.cdcsink.search.internal;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.search.internal.document.Addresses;
import io.cdcsink.search.internal.guard.StoredRows;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.Transport;
import io.cdcsink.search.internal.index.TableOptions;
import io.cdcsink.search.internal.server.Product;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The sink behind both products' public sinks. Thread-safe; for one run at a time. */
public final class SearchSink implements Sink {
  private final String name;
  private final Product product;
  private final Supplier<Transport> connector;
  private final Addresses.Settings naming;
  private final PerTable<TableOptions> tables;
  private final @Nullable Duration tombstoneRetention;
  private volatile @Nullable Session session;

  /** The connector may block. */
  public SearchSink(SinkOptions options, Supplier<Transport> connector) {
    this.connector = connector;
    name = options.name;
    product = options.product;
    tombstoneRetention = options.tombstoneRetention;
    naming =
        new Addresses.Settings(
            options.target.except(options.targetByTable),
            options.id,
            options.routing,
            options.renames);
    Map<String, List<String>> unindexed = Map.copyOf(options.unindexed);
    Map<String, List<String>> nested = Map.copyOf(options.nested);
    Map<String, String> pipelines = Map.copyOf(options.pipelineByTable);
    String pipeline = options.pipeline;
    tables =
        new PerTable<>(
            table ->
                new TableOptions(
                    requireNonNullElse(table.findIn(unindexed), List.<String>of()).stream()
                        .map(StoredRows::nameOf)
                        .toList(),
                    requireNonNullElse(table.findIn(nested), List.of()),
                    Optional.ofNullable(table.findIn(pipelines)).orElse(pipeline)));
  }

  private SearchSink(SearchSink live, Naming target) {
    name = live.name;
    product = live.product;
    connector = live.connector;
    tables = live.tables;
    tombstoneRetention = live.tombstoneRetention;
    naming =
        new Addresses.Settings(
            target, live.naming.id(), live.naming.routing(), live.naming.renames());
  }

  Addresses addresses() {
    return new Addresses(naming);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Map<String, String> settings(Table table) {
    Map<String, String> settings = new HashMap<>();
    settings.put("target", naming.index().describe(table));
    settings.put("id", naming.id().describe(table));
    settings.put("routing", naming.routing() == null ? "" : naming.routing().describe(table));
    String pipeline = tables.get(table).pipeline();
    if (pipeline != null) {
      settings.put("pipeline", pipeline);
    }
    return settings;
  }

  @Override
  public Mono<Void> open() {
    return Mono.defer(() -> connect(opened -> opened.open(tombstoneRetention)))
        .subscribeOn(Schedulers.boundedElastic());
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return Flux.defer(() -> connect(opened -> opened.check(samples)))
        .subscribeOn(Schedulers.boundedElastic());
  }

  private <T> T connect(Function<Session, T> first) {
    try {
      var opened =
          new Session(new Connection(product, connector.get()), new Addresses(naming), tables);
      session = opened;
      return first.apply(opened);
    } catch (LinkageError e) {
      // Reactor would throw this on its own thread and signal nothing, so the run would wait for
      // ever.
      throw new SetupException(
          "a library that the sink needs is missing, or has another version (%s). Check the class path"
              .formatted(e),
          e);
    }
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
  public Mono<Void> checkSoftDelete(Change change, String column) {
    return Mono.defer(() -> opened().checkSoftDelete(change, column));
  }

  @Override
  public Copy copy() {
    return new SearchCopy(this::opened, naming.id(), target -> new SearchSink(this, target));
  }

  @Override
  public Marks marks() {
    return new SearchMarks(this::opened);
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
}
