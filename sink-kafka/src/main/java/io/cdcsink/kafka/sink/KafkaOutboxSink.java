package io.cdcsink.kafka.sink;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.shared.Template;
import io.cdcsink.kafka.sink.internal.client.ClientSettings;
import io.cdcsink.kafka.sink.internal.client.NewTopics;
import io.cdcsink.kafka.sink.internal.client.TopicsCheck;
import io.cdcsink.kafka.sink.internal.client.Worker;
import io.cdcsink.kafka.sink.internal.outbox.EventRouter;
import io.cdcsink.kafka.sink.internal.outbox.EventWriter;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Publishes each row that is inserted into an outbox table as an event, with the defaults of
 * Debezium's event router. Events keep their source partition's order, and come at least once.
 * Thread-safe; for one run at a time.
 */
public final class KafkaOutboxSink implements Sink {
  private final String name;
  private final ClientSettings client;
  private final NewTopics newTopics;
  private final EventRouter router;
  private final AtomicReference<@Nullable Worker<EventWriter>> open = new AtomicReference<>();

  private KafkaOutboxSink(Builder builder) {
    name = builder.name;
    client = builder.client;
    newTopics = builder.newTopics;
    router =
        new EventRouter(
            builder.target,
            builder.id,
            builder.key,
            builder.payload,
            builder.timestamp,
            builder.placements,
            builder.tombstoneOnEmptyPayload,
            builder.headers);
  }

  /** For brokers given as "host:9092,other:9092". */
  public static Builder builder(String bootstrapServers) {
    return new Builder(bootstrapServers);
  }

  @Override
  public String name() {
    return name;
  }

  /** Or a row's delete would replace its insert. */
  @Override
  public boolean wantsEveryChange() {
    return true;
  }

  /** An aggregate's events are different rows. */
  @Override
  public boolean wantsOneLane() {
    return true;
  }

  @Override
  public Map<String, String> settings(Table table) {
    return Map.of("target", router.target().describe(table), "key", router.key());
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return TopicsCheck.of(client, source, List::of);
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
          var worker = new Worker<>(new EventWriter(client, source, router, newTopics), client);
          open.set(worker);
          return worker.run(EventWriter::open);
        });
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.defer(
        () -> requireNonNull(open.get(), "Call open() first").call(writer -> writer.write(batch)));
  }

  /** Emptying an outbox takes no event back. */
  @Override
  public Mono<Void> truncate(Change truncate) {
    return Mono.empty();
  }

  @Override
  public Mono<Void> close() {
    return Mono.fromSupplier(() -> open.getAndSet(null)).flatMap(Worker::close);
  }

  /** Builds a {@link KafkaOutboxSink}. */
  public static final class Builder extends KafkaSinkBuilder<Builder> {
    private Template target = Template.withRowColumns("outbox.event.{row.aggregatetype}");
    private String id = "id";
    private String key = "aggregateid";
    private String payload = "payload";
    private @Nullable String timestamp;
    private List<EventRouter.Placement> placements = List.of();
    private boolean tombstoneOnEmptyPayload;

    private Builder(String bootstrapServers) {
      super(bootstrapServers);
    }

    @Override
    Builder self() {
      return this;
    }

    /** The topic, in which {row.COLUMN} may stand. Default "outbox.event.{row.aggregatetype}". */
    public Builder target(String template) {
      target = Template.withRowColumns(template);
      return this;
    }

    /** The column for the header "id". Default "id". */
    public Builder id(String column) {
      id = Arguments.text("The id's column", column);
      return this;
    }

    /** The column for the record's key. Default "aggregateid". */
    public Builder key(String column) {
      key = Arguments.text("The key's column", column);
      return this;
    }

    /** The column for the record's value. Default "payload". */
    public Builder payload(String column) {
      payload = Arguments.text("The payload's column", column);
      return this;
    }

    /** The column for the record's timestamp. Default: the time of publishing. */
    public Builder timestamp(String column) {
      timestamp = Arguments.text("The timestamp's column", column);
      return this;
    }

    /** More columns, each as Debezium places them: "type:header:eventType" or "tenant:envelope". */
    public Builder placement(String... fields) {
      placements =
          Stream.of(fields)
              .flatMap(list -> Stream.of(list.split(",", -1)))
              .map(EventRouter.Placement::parse)
              .toList();
      return this;
    }

    /** Publishes a null value for a payload that is blank. Default: the payload as it is. */
    public Builder tombstoneOnEmptyPayload() {
      tombstoneOnEmptyPayload = true;
      return this;
    }

    /** Makes the sink. */
    public KafkaOutboxSink build() {
      return new KafkaOutboxSink(this);
    }
  }
}
