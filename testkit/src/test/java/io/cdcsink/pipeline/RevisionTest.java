package io.cdcsink.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.shape.Filters;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** A pipeline in Java that differs from one run to the next. */
class RevisionTest {
  private final MemorySource source = MemorySource.of(row("orders", 1), row("users", 2));
  private final MemorySink sink = MemorySink.named("copy");
  private final Branch branch = Branch.to(sink);

  private static TestChange row(String table, int id) {
    return TestChange.insert(table, id).at(id).with("total", id);
  }

  private CdcPipeline.Builder pipeline() {
    return Pipelines.from(source);
  }

  private static void assertStops(CdcPipeline pipeline, String... words) {
    assertThatThrownBy(() -> pipeline.run().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll(words);
  }

  @Test
  void stopsBeforeItWritesWhenAFunctionComesOrItsRevisionChanges() {
    pipeline().revision("1").to(branch).run().block();
    source.add(row("orders", 3));

    assertStops(pipeline().revision("2").to(branch), "sink copy", "revision changed", "orders");
    assertStops(pipeline().revision("1").to(branch.revision("1")), "revision changed");
    assertStops(pipeline().revision("1").map(change -> change).to(branch), "map was added");
    assertStops(
        pipeline().revision("1").to(branch.enrich(1, change -> Mono.just(Row.empty()))),
        "enrich was added");
    assertStops(
        pipeline().revision("1").filter(Filters.operations(Operation.INSERT)).to(branch),
        "filter was added");
    assertThat(sink.rows("orders")).hasSize(1);

    pipeline()
        .revision("1")
        .key("orders", "id")
        .keepRows("later", row -> false)
        .filter(Filters.operations(Operation.TRUNCATE).negate())
        .to(branch)
        .run()
        .block();
    assertThat(sink.rows("orders")).hasSize(2);
  }

  @Test
  void onlyTheTypeOfAColumnThatTheCopyHoldsIsAChange() {
    pipeline().to(branch).run().block();
    assertStops(
        pipeline().types("orders", Map.of("total", "date")).to(branch), "total in types was added");

    source.add(row("orders", 3).with("due", 0));
    pipeline().types("orders", Map.of("due", "date")).to(branch).run().block();

    assertThat(sink.rows("orders").get("3").text("due")).isEqualTo("1970-01-01");
    assertStops(pipeline().to(branch), "due in types was removed");
  }

  @Test
  void aTableMayReturnToASinkUnlessItChangedMeanwhile() {
    pipeline().to(branch).run().block();
    source.add(row("orders", 3));
    pipeline().to(branch.tables("orders")).run().block();
    pipeline().to(branch).run().block();

    source.add(row("users", 4));
    pipeline().to(branch.tables("orders")).run().block();

    assertStops(pipeline().to(branch), "users was added", "--sink copy");
  }

  @Test
  void aSinkThatWasRemovedCannotJustReturn() {
    Sink other = MemorySink.named("other");
    pipeline().to(sink, other).run().block();
    source.add(row("orders", 3));
    pipeline().to(sink).run().block();

    assertStops(pipeline().to(sink, other), "[other] would miss");
  }

  @Test
  void aMappingThatFailedOnTheFirstRowMayBeMended() {
    assertThatThrownBy(() -> pipeline().map(change -> null).to(branch).run().block())
        .hasMessageContaining("returned null");

    pipeline().to(branch).run().block();

    assertThat(sink.rows("orders")).hasSize(1);
  }

  private record OwnSink(Map<String, String> settings) implements Sink {
    @Override
    public Mono<List<Outcome>> write(Batch batch) {
      return Mono.just(batch.allApplied());
    }

    @Override
    public Map<String, String> settings(Table table) {
      return settings;
    }
  }

  @Test
  void aSinkDescribesItsOwnSettings() {
    pipeline().to(new OwnSink(Map.of("folder", "a"))).run().block();
    pipeline().to(new OwnSink(Map.of("folder", "a", "expiry", ""))).run().block();

    assertStops(
        pipeline().to(new OwnSink(Map.of("folder", "b"))), "expiry was removed and folder changed");
  }
}
