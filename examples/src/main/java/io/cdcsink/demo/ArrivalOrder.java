package io.cdcsink.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The usual first consumer: it indexes or deletes each row as its change arrives. */
final class ArrivalOrder implements Sink {
  static final String INDEX_PREFIX = "arrival-order-";

  private final ElasticsearchServer elasticsearch;

  private ArrivalOrder(ElasticsearchServer elasticsearch) {
    this.elasticsearch = elasticsearch;
  }

  /** The SDK only reads and decodes here: nothing is dropped, and there is no guard. */
  static CdcPipeline pipeline(Source source, ElasticsearchServer elasticsearch) {
    return Shop.CAPTURE
        .declareTypes(CdcPipeline.from(source))
        .delivery(Delivery.defaults().withLanes(1))
        .to(new ArrivalOrder(elasticsearch));
  }

  @Override
  public boolean wantsEveryChange() {
    return true;
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.fromSupplier(() -> send(batch)).subscribeOn(Schedulers.boundedElastic());
  }

  private List<Outcome> send(Batch batch) {
    String bulk = batch.changes().stream().map(ArrivalOrder::action).collect(joining());
    // A rejected document would count against arrival order, and not be its fault.
    if (Objects.equals(elasticsearch.call("POST", "/_bulk", bulk).get("errors"), true)) {
      throw new SetupException("Elasticsearch rejected a document.");
    }
    return batch.allApplied();
  }

  private static String action(Change change) {
    Row after = change.after();
    var place = Map.of("_index", INDEX_PREFIX + change.table().name(), "_id", change.key().id());
    return after == null
        ? line(Row.of(Map.of("delete", place)))
        : line(Row.of(Map.of("index", place))) + line(after);
  }

  private static String line(Row row) {
    return new String(row.toJson(), UTF_8) + "\n";
  }
}
