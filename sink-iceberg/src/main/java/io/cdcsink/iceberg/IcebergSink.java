package io.cdcsink.iceberg;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.SetupException;
import io.cdcsink.iceberg.internal.OpenWarehouse;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.iceberg.internal.copy.HistoryCopy;
import io.cdcsink.iceberg.internal.copy.HistoryIndexes;
import io.cdcsink.iceberg.internal.marks.Commits;
import io.cdcsink.iceberg.internal.marks.HistoryMarks;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.sink.Staging;
import io.cdcsink.sink.Targets;
import io.cdcsink.source.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Appends each change to its table's history, an Apache Iceberg table that the sink creates and
 * extends. A change that a history has is not added again. Changes are committed each minute, or
 * once 256 MiB of them wait, and checkpoints wait for those commits. Thread-safe.
 *
 * <pre>{@code
 * CdcPipeline.from(source).to(IcebergSink.builder(Path.of("warehouse")).build())
 * }</pre>
 */
public final class IcebergSink implements Sink {
  private final String name;
  private final String namespace;
  private final Naming target;
  private final Targets targets;
  private final Callable<Warehouse> catalog;
  private final Callable<Boolean> catalogCheck;
  private final Copy copy;
  private final Duration commitInterval;
  private final long commitBytes;
  private volatile @Nullable OpenWarehouse open;

  /** A tool may open the sink while a pipeline runs, and must not close it under that pipeline. */
  private int openings;

  private IcebergSink(Builder builder) {
    name = builder.name;
    namespace = builder.namespace;
    target = builder.target.except(builder.targetsByTable);
    targets = new Targets(target, (table, key) -> key.id());
    copy = new HistoryCopy(this::withIndexes, targets, this);
    commitInterval = builder.commitInterval;
    commitBytes = builder.commitBytes;
    Path folder = builder.folder;
    String url = builder.url;
    Map<String, String> properties = Map.copyOf(builder.properties);
    Namespace levels = Namespace.of(namespace.split("\\.", -1));
    catalog =
        () ->
            folder != null
                ? Warehouse.inFolder(folder, levels)
                : Warehouse.overRest(url, properties, levels);
    catalogCheck =
        () ->
            folder != null
                ? Warehouse.checkFolder(folder)
                : Warehouse.checkRest(url, properties, levels);
  }

  /** For tables in a local folder, which is created if it is missing. */
  public static Builder builder(Path folder) {
    return new Builder(requireNonNull(folder), "");
  }

  /** For tables in the REST catalog at this URL. */
  public static Builder builder(String url) {
    if (!url.matches("https?://[^@/\\s]+(/\\S*)?")) {
      throw new IllegalArgumentException(
          "A REST catalog's URL is http://HOST or https://HOST, with no password in it. Give a folder as a path");
    }
    return new Builder(null, url);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean wantsEveryChange() {
    return true;
  }

  @Override
  public Map<String, String> settings(Table table) {
    return Map.of("namespace", namespace, "target", target.describe(table));
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return OpenWarehouse.connect(catalogCheck)
        .thenReturn(
            Finding.notChecked("Its catalog can be used, but its tables were not looked at."))
        .flux();
  }

  @Override
  public Mono<Void> open() {
    return OpenWarehouse.open(catalog, targets, commitBytes).flatMap(this::adopt);
  }

  private synchronized Mono<Void> adopt(OpenWarehouse opened) {
    if (openings++ > 0) {
      return opened.close();
    }
    open = opened;
    return Mono.empty();
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.deferContextual(
        caller ->
            Staging.isAllowed(caller)
                ? opened().stage(batch.changes())
                : opened().writeNow(batch.changes()));
  }

  /** A truncate is a row of the history, which the queries for current rows take into account. */
  @Override
  public Mono<Void> truncate(Change truncate) {
    return write(new Batch(List.of(truncate)))
        .flatMap(
            outcomes ->
                outcomes.get(0) instanceof Outcome.Failed failed
                    ? Mono.error(failed.cause())
                    : Mono.empty());
  }

  @Override
  public Staging staging() {
    return new Staging() {
      @Override
      public Duration interval() {
        return commitInterval;
      }

      @Override
      public double fullness() {
        OpenWarehouse current = open;
        return current == null ? 0 : current.fullness();
      }

      @Override
      public Mono<Void> commit(VersionCheck check) {
        return Mono.defer(() -> opened().commit(check));
      }
    };
  }

  @Override
  public Marks marks() {
    return new HistoryMarks(this::withCommits, targets);
  }

  private <T> Mono<T> withCommits(BiFunction<Warehouse, Commits, T> work) {
    return Mono.defer(() -> opened().withCommits(work));
  }

  @Override
  public Copy copy() {
    return copy;
  }

  private <T> Mono<T> withIndexes(Function<HistoryIndexes, T> work) {
    return Mono.defer(() -> opened().withIndexes(work));
  }

  @Override
  public Mono<Void> close() {
    return Mono.defer(this::release);
  }

  private synchronized Mono<Void> release() {
    OpenWarehouse current = open;
    if (current == null || --openings > 0) {
      return Mono.empty();
    }
    open = null;
    return current.close();
  }

  private OpenWarehouse opened() {
    OpenWarehouse current = open;
    if (current == null) {
      throw new SetupException("the sink is not open");
    }
    return current;
  }

  /** Builds the sink. Not thread-safe. */
  public static final class Builder {
    private final @Nullable Path folder;
    private final String url;
    private final Map<String, String> properties = new HashMap<>();
    private final Map<String, Naming> targetsByTable = new HashMap<>();
    private String name = "iceberg";
    private String namespace = "cdc";
    private Naming target = Naming.template("{table}");
    private Duration commitInterval = Duration.ofMinutes(1);
    private long commitBytes = 256 << 20;

    private Builder(@Nullable Path folder, String url) {
      this.folder = folder;
      this.url = url;
    }

    /** Names the sink in checkpoints, dead letters and metrics. Default "iceberg". */
    public Builder name(String name) {
      this.name = Arguments.text("a sink's name", name);
      return this;
    }

    /** The namespace of the tables, with dots between its levels. Default "cdc". */
    public Builder namespace(String namespace) {
      for (String level : namespace.split("\\.", -1)) {
        Arguments.text("each level of a namespace", level);
      }
      this.namespace = namespace;
      return this;
    }

    /** The {@link Naming#template template} of a history's name. Default "{table}". */
    public Builder target(String template) {
      target = Naming.template(template);
      return this;
    }

    /** The template for one table, given as "name" or "schema.name". */
    public Builder targetFor(String table, String template) {
      targetsByTable.put(table, Naming.template(template));
      return this;
    }

    /** One of Iceberg's settings for a REST catalog, such as "warehouse" or "token". */
    public Builder property(String key, String value) {
      if (folder != null) {
        throw new IllegalArgumentException(
            "Only a REST catalog has properties, and a folder has none");
      }
      properties.put(key, value);
      return this;
    }

    /** How long a change may wait for its commit to begin. Default 1 minute. */
    public Builder commitInterval(Duration interval) {
      commitInterval = Arguments.duration("the commit interval", interval);
      return this;
    }

    /**
     * How many bytes of changes, before compression, begin a commit early. Up to twice as many wait
     * in Java's temporary folder. Default 256 MiB.
     */
    public Builder commitSize(long bytes) {
      commitBytes = Arguments.positive("the commit size", bytes);
      return this;
    }

    /** It does not connect until a run opens it. */
    public IcebergSink build() {
      return new IcebergSink(this);
    }
  }
}
