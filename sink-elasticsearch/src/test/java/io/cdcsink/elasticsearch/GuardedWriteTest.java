package io.cdcsink.elasticsearch;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.search.internal.document.BulkDocuments;
import io.cdcsink.search.internal.guard.ChangeWrite;
import io.cdcsink.search.internal.guard.Documents;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Result;
import io.cdcsink.search.internal.guard.Documents.Stored;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.search.internal.guard.GuardedWrite;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.Endpoint;
import io.cdcsink.search.internal.server.Product;
import io.cdcsink.sink.Outcome;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Races on a real server: a writer has read, and something else happens before its write lands. */
class GuardedWriteTest {
  private static final ElasticsearchServer server = ElasticsearchServer.shared();

  private final String table = Deliveries.newName();
  private final Connection connection =
      new Connection(
          Product.ELASTICSEARCH, Endpoint.parse(Product.ELASTICSEARCH, server.url()).connect());

  @BeforeEach
  void createIndices() {
    deliver(update(table, "other").at(100));
  }

  @AfterEach
  void disconnect() {
    connection.close().block();
  }

  @Test
  void aDelayedUpdateLosesToANewerOne() {
    deliver(update(table, 1).at(1));

    assertThat(overtaken(update(table, 1).at(2).with("n", 2), update(table, 1).at(3).with("n", 3)))
        .isInstanceOf(Outcome.Stale.class);
    assertThat(server.rows(table).get("1").get("n")).isEqualTo(3L);
  }

  @Test
  void aDelayedCreateLosesToADeleteThatFoundNothing() {
    assertThat(overtaken(update(table, 1).at(1), delete(table, 1).at(2)))
        .isInstanceOf(Outcome.Stale.class);
    assertThat(server.rows(table)).containsOnlyKeys("other");
  }

  @Test
  void aDelayedDeleteSparesTheRowThatCameAfterIt() {
    assertThat(overtaken(delete(table, 1).at(2), update(table, 1).at(3)))
        .isInstanceOf(Outcome.Stale.class);
    assertThat(server.rows(table)).containsKey("1");
  }

  @Test
  void aDelayedNewerChangeStillWins() {
    assertThat(overtaken(update(table, 1).at(5).with("n", 5), delete(table, 1).at(2)))
        .isEqualTo(Outcome.applied());
    assertThat(server.rows(table).get("1").get("n")).isEqualTo(5L);
  }

  @Test
  void aCreateThatCrossesATruncateIsRemovedAgain() {
    assertThat(overtaken(update(table, 1).at(1), TestChange.truncate(table).at(2)))
        .isInstanceOf(Outcome.Stale.class);
    assertThat(server.rows(table)).containsOnlyKeys("other");
  }

  @Test
  void aReinsertSparesANewerRowThatCameOnceTheDeleteWasForgotten() {
    deliver(update(table, 1).at(1));
    deliver(delete(table, 1).at(2));

    Outcome outcome =
        overtaken(
            update(table, 1).at(3).with("n", 3),
            2,
            () -> {
              connection
                  .json(
                      "PUT",
                      List.of(table, "_settings"),
                      Map.of(),
                      Map.of("index.gc_deletes", "-1"))
                  .block();
              deliver(update(table, 1).at(4).with("n", 4));
            });

    assertThat(outcome).isInstanceOf(Outcome.Stale.class);
    assertThat(server.rows(table).get("1").get("n")).isEqualTo(4L);
  }

  private void deliver(TestChange change) {
    Deliveries.deliver(ElasticsearchSink.builder(server.url()), change);
  }

  private Outcome overtaken(TestChange delayed, TestChange meanwhile) {
    return overtaken(delayed, 1, () -> deliver(meanwhile));
  }

  private Outcome overtaken(TestChange delayed, int beforeWrite, Runnable meanwhile) {
    var real = new BulkDocuments(connection, index -> {});
    var sent = new AtomicInteger();
    Documents delaying =
        new Documents() {
          @Override
          public Mono<List<Stored>> read(List<Lookup> lookups) {
            return real.read(lookups);
          }

          @Override
          public Mono<List<Result>> write(List<Write> writes) {
            return !writes.isEmpty() && sent.incrementAndGet() == beforeWrite
                ? Mono.fromRunnable(meanwhile)
                    .subscribeOn(Schedulers.boundedElastic())
                    .then(real.write(writes))
                : real.write(writes);
          }
        };
    var write =
        new ChangeWrite(
            delayed.toChange(), new Documents.Address(table, "1", null), List.of(), null);
    return new GuardedWrite(delaying, 4).apply(List.of(write)).block().get(0);
  }
}
