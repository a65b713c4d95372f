package io.cdcsink.kafka.sink;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.kafka.sink.internal.client.ClientSettings;
import io.cdcsink.kafka.sink.internal.client.NewTopics;
import io.cdcsink.kafka.sink.internal.client.Topics;
import io.cdcsink.kafka.sink.internal.client.TopicsCheck;
import io.cdcsink.kafka.sink.internal.client.Worker;
import io.cdcsink.kafka.sink.internal.record.Layout;
import io.cdcsink.kafka.sink.internal.topic.BatchWrite;
import io.cdcsink.kafka.sink.internal.topic.MarksTopic;
import io.cdcsink.kafka.sink.internal.topic.TopicCopy;
import io.cdcsink.kafka.sink.internal.topic.TopicLog;
import io.cdcsink.kafka.sink.internal.topic.TopicProbe;
import io.cdcsink.kafka.sink.internal.topic.Truncation;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.sink.Targets;
import io.cdcsink.source.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Publishes each row's changes to a compacted topic, with their types and their source versions. A
 * key's last record is its guard, so the topic ends with each key's newest change. Thread-safe; for
 * one run at a time.
 *
 * <pre>{@code
 * KafkaSink.builder("localhost:9092").target("clean.{table}").build()
 * }</pre>
 */
public final class KafkaSink implements Sink {
  private static final int BATCH_RECORDS = 8_000;
  private static final Duration LAST_COMMIT = Duration.ofSeconds(1);

  private final String name;
  private final ClientSettings client;
  private final Layout layout;
  private final NewTopics newTopics;
  private final String marksTopic;
  private final Path directory;
  private final boolean everyChange;
  private final @Nullable Duration tombstoneRetention;
  private final AtomicReference<@Nullable Open> open = new AtomicReference<>();

  private record Open(Worker<TopicLog> rows, Worker<MarksTopic> marks) {}

  private KafkaSink(Builder builder) {
    name = builder.name;
    client = builder.client;
    marksTopic = builder.marksTopic;
    directory = builder.directory;
    everyChange = builder.everyChange;
    tombstoneRetention = builder.tombstoneRetention;
    Map<String, Naming> exceptions = Map.copyOf(builder.exceptions);
    boolean shared = !builder.target.contains("{table}");
    layout =
        new Layout(
            Naming.template(builder.target).except(exceptions),
            new PerTable<>(table -> shared && table.findIn(exceptions) == null)::get,
            builder.renames,
            builder.headers,
            tombstoneRetention != null);
    newTopics =
        tombstoneRetention == null
            ? builder.newTopics
            : builder.newTopics.with(
                TopicConfig.DELETE_RETENTION_MS_CONFIG,
                Long.toString(tombstoneRetention.toMillis()));
  }

  /** For brokers given as "host:9092,other:9092". */
  public static Builder builder(String bootstrapServers) {
    return new Builder(bootstrapServers);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean wantsEveryChange() {
    return everyChange;
  }

  /** Each batch is a transaction, which costs the broker as much as thousands of records. */
  @Override
  public Delivery defaultDelivery() {
    Delivery usual = Delivery.defaults();
    return usual.withBatch(BATCH_RECORDS, usual.batchBytes());
  }

  @Override
  public Map<String, String> settings(Table table) {
    String key = layout.keysNameTables().test(table) ? "{table}:{id}" : "{id}";
    return Map.of("target", layout.target().describe(table), "key", key);
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return TopicsCheck.of(
        client,
        source,
        () ->
            Stream.concat(
                    Stream.of(marksTopic),
                    samples.stream()
                        .filter(change -> !change.key().isNone())
                        .map(
                            change ->
                                Topics.legal(
                                    Targets.name(layout.target(), change.table(), change.key()))))
                .distinct()
                .toList());
  }

  @Override
  public Mono<Void> open() {
    return connect(null);
  }

  @Override
  public Mono<Void> open(Source source) {
    return connect(source);
  }

  private Mono<Void> connect(@Nullable Source source) {
    return Mono.defer(
        () -> {
          var rows =
              new Worker<>(new TopicLog(client, source, layout, newTopics, directory), client);
          var marks =
              new Worker<>(
                  new MarksTopic(client, source, marksTopic, newTopics.replicas()), client);
          open.set(new Open(rows, marks));
          return marks.run(MarksTopic::open).then(rows.run(log -> log.open(source != null)));
        });
  }

  private Open opened() {
    return requireNonNull(open.get(), "Call open() first");
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.defer(() -> opened().rows.call(new BatchWrite(batch, layout, everyChange)::run));
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return Mono.defer(() -> opened().rows.run(log -> new Truncation(log, truncate).run()));
  }

  @Override
  public Copy copy() {
    return new TopicCopy(() -> opened().rows);
  }

  @Override
  public Marks marks() {
    return MarksTopic.marks(
        () -> opened().marks, new TopicProbe(layout, () -> opened().rows, () -> opened().marks));
  }

  @Override
  public @Nullable Duration retention() {
    return tombstoneRetention;
  }

  @Override
  public Mono<Void> close() {
    return Mono.fromSupplier(() -> open.getAndSet(null))
        .flatMap(
            last ->
                last.rows
                    .run(TopicLog::awaitMarkers)
                    .timeout(LAST_COMMIT)
                    .onErrorComplete()
                    .then(last.rows.close())
                    .and(last.marks.close()));
  }

  /** Builds a {@link KafkaSink}. */
  public static final class Builder extends KafkaSinkBuilder<Builder> {
    private final Map<String, Naming> exceptions = new HashMap<>();
    private String target = "{table}";
    private String marksTopic = "_cdcsink_marks";
    private Path directory = Path.of(System.getProperty("java.io.tmpdir"));
    private Renames renames = Renames.NONE;
    private boolean everyChange;
    private @Nullable Duration tombstoneRetention;

    private Builder(String bootstrapServers) {
      super(bootstrapServers);
      topicConfig(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
    }

    @Override
    Builder self() {
      return this;
    }

    /**
     * The topic, as a {@link Naming#template}. Without {table} in it, tables share the topic, and
     * each key begins with its table's name. Default "{table}".
     */
    public Builder target(String template) {
      var unused = Naming.template(template); // refuses a malformed one
      target = template;
      return this;
    }

    /** The topic of one source table: "orders" or "public.orders". */
    public Builder targetFor(String table, String template) {
      exceptions.put(table, Naming.template(template));
      return this;
    }

    /** Publishes each change of a row. Default: of those that wait together, only the newest. */
    public Builder everyChange() {
      everyChange = true;
      return this;
    }

    /**
     * Publishes a delete as a null value, which compaction removes after this time. A replay can
     * then bring the row back. Default: a delete is a record that stays for ever.
     */
    public Builder tombstoneRetention(Duration retention) {
      tombstoneRetention = Arguments.duration("The tombstone retention", retention);
      return this;
    }

    /** Takes two names for the same tables. Each is the start of a full name, such as "shop.db". */
    public Builder renamed(String former, String current) {
      renames = renames.and(former, current);
      return this;
    }

    /** The topic for marks, which pipelines can share. Default "_cdcsink_marks". */
    public Builder marksTopic(String topic) {
      marksTopic = Arguments.text("The marks' topic", topic);
      return this;
    }

    /** Where the sink keeps its copy of the topics while it runs. Default: the temporary folder. */
    public Builder directory(Path folder) {
      directory = folder;
      return this;
    }

    /** Makes the sink. */
    public KafkaSink build() {
      return new KafkaSink(this);
    }
  }
}
