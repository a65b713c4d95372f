package io.cdcsink.documents;

import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceReader;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class RestartsTest extends Shop {
  private static final Document CUSTOMERS =
      Document.of("search", "orders").columns("id").with("customer", CUSTOMER);

  private void rename(int times) {
    IntStream.range(0, times)
        .forEach(i -> add(update("customers", 7).with("name", "Name " + i).with("email", "")));
  }

  @Test
  void aChangedDefinitionIsRenderedFromTheState() {
    addOrder();
    run(CUSTOMERS);
    Document more =
        CUSTOMERS
            .columns("status")
            .with("same", Join.many("orders").on("status", "status").columns("id"));
    assertThat(run(more).records()).isZero();
    assertDocument(1, "{'status':'unpaid','customer':{'name':'Ada'},'same':[{'id':1}]}");
  }

  @Test
  void aNewTableIsReadAgainForTheStateAlone() {
    addOrder();
    var flat = MemorySink.named("flat");
    run(pipeline(CUSTOMERS).to(copy(), Branch.to(flat).tables("lines")));
    RunSummary summary =
        run(pipeline(CUSTOMERS.with("lines", LINES)).to(copy(), Branch.to(flat).tables("lines")));
    assertDocument(1, "{'id':1,'customer':{'name':'Ada'},'lines':[{'id':9},{'id':10}]}");
    assertThat(summary.sink("flat").read()).isZero();
  }

  @Test
  void anotherRootUnderTheSameNameIsRefused() {
    addOrder();
    run(CUSTOMERS);
    assertThatThrownBy(() -> run(Document.of("search", "lines")))
        .hasMessageContaining("the root of document search was orders");
  }

  @Test
  void aLostOrRestoredStateRendersNothingUntilItHasCaughtUp() throws IOException {
    addOrder();
    run(CUSTOMERS);
    Path backup = Files.copy(file(), folder.resolve("backup"));
    rename(3_000);
    run(CUSTOMERS);
    int before = written().size();

    Files.copy(backup, file(), StandardCopyOption.REPLACE_EXISTING);
    assertThat(run(CUSTOMERS).sink("memory").applied()).isEqualTo(1);
    Files.delete(file());
    assertThat(run(CUSTOMERS).sink("memory").applied()).isEqualTo(1);

    assertThat(written().subList(before, written().size()))
        .extracting(Change::row)
        .containsOnly(json("{'id':1,'customer':{'name':'Name 2999'}}"));
  }

  @Test
  void aNewStateOutranksDocumentsFromAClockThatWasAhead() {
    addOrder();
    var future = Version.of("doc", System.currentTimeMillis() + 300_000, 5);
    var old =
        Change.builder(Table.named("search"), Operation.UPDATE, future)
            .key(Key.of("id", 1L))
            .after(Row.empty())
            .build();
    sink.write(new Batch(List.of(old))).block();
    run(CUSTOMERS);
    assertDocument(1, "{'id':1,'customer':{'name':'Ada'}}");
  }

  /**
   * The source, as if another instance owned a partition, or as if the log's beginning were gone.
   */
  private Source altered(boolean hasOtherPartition, long earliest) {
    return assignments -> {
      SourceReader reader =
          source.open(
              new Assignments() {
                @Override
                public Mono<Map<String, Position>> assign(List<Partition> all) {
                  return assignments.assign(
                      all.stream()
                          .map(p -> new Partition(p.name(), "", p.checkpoint(), earliest))
                          .toList());
                }

                @Override
                public Mono<Map<String, Checkpoint>> revoke(Set<String> names) {
                  return assignments.revoke(names);
                }

                @Override
                public void lose(Set<String> names) {
                  assignments.lose(names);
                }
              });
      return new SourceReader() {
        @Override
        public Mono<List<Page>> read(Set<String> paused) {
          return reader.read(paused);
        }

        @Override
        public Mono<Map<String, Long>> fetchEnds() {
          return Mono.just(hasOtherPartition ? Map.of("orders-1", 5L) : Map.of());
        }
      };
    };
  }

  @Test
  void aLostStateThatTheLogCannotRefillStops() throws IOException {
    addOrder();
    run(CUSTOMERS);
    Files.delete(file());
    assertThatThrownBy(
            () ->
                run(
                    CdcPipeline.from(altered(false, 1))
                        .documents(documents(CUSTOMERS).build())
                        .to(copy())))
        .hasMessageContainingAll("document-state", "cannot be read again");
    assertThat(written()).hasSize(1);
  }

  @Test
  void aFileWithSomeOfThePartitionsIsRefused() {
    addOrder();
    assertThatThrownBy(
            () ->
                run(
                    CdcPipeline.from(altered(true, 0))
                        .documents(documents(CUSTOMERS).build())
                        .to(copy())))
        .hasMessageContainingAll("Another instance has 1 of the partitions", "PostgreSQL");
    assertThat(written()).isEmpty();
  }

  @Test
  void anAddedOrReshapedSinkIsFilledFromTheState() {
    addOrder();
    run(CUSTOMERS);
    var added = MemorySink.named("added");
    assertThat(run(pipeline(CUSTOMERS).to(copy(), Branch.to(added).tables("search"))).records())
        .isZero();
    assertThat(added.rows("search")).isEqualTo(sink.rows("search")).hasSize(1);
    run(pipeline(CUSTOMERS).to(copy().map(Mappings.drop("customer"))));
    assertDocument(1, "{'id':1}");
    assertThatThrownBy(() -> run(pipeline(CUSTOMERS).to(copy().filter(change -> false))))
        .hasMessageContaining("filter was added for table search");
  }

  @Test
  void lagCountsTheDocumentsThatWaitAndCaughtUpWaitsForThem() {
    addOrder();
    IntStream.range(100, 6_100)
        .forEach(id -> add(insert("orders", id).with("customer_id", 7).with("status", "")));
    sink.failing(change -> new UnavailableException("down"));
    var metrics = new SimpleMeterRegistry();
    Delivery quick = Delivery.defaults().withBackoff(Duration.ofMillis(50), Duration.ofMillis(200));
    try (RunningPipeline running =
        pipeline(CUSTOMERS).delivery(quick).metrics(metrics).to(copy()).start()) {
      var caughtUp = running.caughtUp().toFuture();
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> {
                assertThat(running.sinks().get("memory").lagRecords()).isEqualTo(6_001);
                assertThat(
                        metrics.find("cdcsink.lag.records").tag("partition", "documents").gauge())
                    .isNotNull()
                    .matches(gauge -> gauge.value() == 6_001);
                assertThat(running.health().reason()).contains("sink memory is unavailable");
              });
      assertThat(metrics.get("cdcsink.up").gauge().value()).isZero();
      assertThat(caughtUp).isNotDone();
      sink.failing(change -> null);
      caughtUp.join();
      assertThat(sink.rows("search")).hasSize(6_001);
      assertThat(metrics.get("cdcsink.records.read").counter().count()).isEqualTo(6_005);
      assertThat(
              metrics
                  .get("cdcsink.changes")
                  .tags("table", "search", "outcome", "applied")
                  .counter()
                  .count())
          .isEqualTo(6_001);
    }
  }

  @Test
  void aSinkOfBothStagesIsOpenedAndClosedOnce() {
    addOrder();
    List<String> calls = new CopyOnWriteArrayList<>();
    Sink counting =
        new Sink() {
          @Override
          public Mono<List<Outcome>> write(Batch batch) {
            calls.add(batch.changes().get(0).table().name());
            return Mono.just(batch.allApplied());
          }

          @Override
          public Mono<Void> open() {
            return Mono.fromRunnable(() -> calls.add("open"));
          }

          @Override
          public Mono<Void> close() {
            return Mono.fromRunnable(() -> calls.add("close"));
          }
        };
    run(pipeline(CUSTOMERS).to(Branch.to(counting).tables("search", "products")));
    assertThat(calls).containsExactly("open", "products", "search", "close");
  }
}
