package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.testkit.TestChange.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.shape.Mappings;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

class PartialChangesTest {
  private final MemorySink sink = MemorySink.create();
  private final MemoryDeadLetters deadLetters = new MemoryDeadLetters();

  private CdcPipeline.Builder from(TestChange... changes) {
    return Pipelines.from(MemorySource.of(changes)).deadLetters(deadLetters);
  }

  private void leaveAndReturn(List<UnaryOperator<Change>> mappings) {
    CdcPipeline.Builder pipeline =
        from(
                order(1, 1).with("body", "large"),
                order(1, 2).with("body", UNCHANGED),
                order(1, 3).with("body", UNCHANGED))
            .types("orders", Map.of("v", "bigint"))
            .keepRows("orders", row -> !row.get("v").equals(2L));
    mappings.forEach(pipeline::map);
    pipeline.to(sink).run().block();
  }

  static Stream<List<UnaryOperator<Change>>> droppingTheBody() {
    return Stream.of(
        List.of(Mappings.select("id", "v")),
        List.of(Mappings.drop("body")),
        List.of(Mappings.rename(Map.of("body", "text")), Mappings.drop("text")),
        List.of(Mappings.compute("x", row -> 1), Mappings.drop("x", "body")),
        List.of(Mappings.redact("0123456789abcdef", "body"), Mappings.drop("body")));
  }

  @ParameterizedTest
  @MethodSource("droppingTheBody")
  void aRowReturnsToKeepRowsIfItsLargeColumnIsNotCopied(List<UnaryOperator<Change>> mappings) {
    leaveAndReturn(mappings);

    assertThat(deadLetters.letters()).isEmpty();
    assertThat(sink.rows("orders")).isEqualTo(Map.of("1", Row.fromJson("{\"id\":1,\"v\":3}")));
  }

  @Test
  void aChangeStaysPartialIfAMappingMayHaveMovedTheLargeColumn() {
    leaveAndReturn(
        List.of(
            change -> change.mapRows(row -> row.rename(Map.of("body", "text"))),
            Mappings.drop("body?")));

    assertThat(sink.rows("orders")).isEmpty();
    assertThat(deadLetters.letters())
        .extracting(DeadLetter::reason)
        .singleElement()
        .asString()
        .contains("verify --repair");
  }

  @Test
  void mergingKeepsOnlyTheColumnsThatTheNewerChangeLacks() {
    Change whole = order(1, 1).with("body", "large").with("dropped", 1).toChange();
    Change partial = order(1, 2).with("body", UNCHANGED).with("dropped", 1).toChange();
    Change newest = order(1, 3).with("body", UNCHANGED).toChange();

    assertThat(newest.mergedOver(whole).after())
        .isEqualTo(Row.fromJson("{\"id\":1,\"v\":3,\"body\":\"large\"}"));
    assertThat(newest.mergedOver(partial).after()).isEqualTo(newest.after());
    assertThat(newest.mergedOver(partial).missingColumns()).containsExactly("body");
  }

  @Test
  void anInsertThatMayAmendIsWrittenWholeOnlyIfThereIsNoRow() {
    from(order(1, 1).with("note", "kept")).to(sink).run().block();
    var thrown = new AtomicBoolean();

    from(order(1, 2), order(2, 2))
        .map(change -> change.toBuilder().completeness(Completeness.PARTIAL_OR_NEW).build())
        .enrich(
            1,
            change -> {
              if (change.key().id().equals("1") && !thrown.getAndSet(true)) {
                throw new IllegalStateException();
              }
              return Mono.empty();
            })
        .to(sink)
        .run()
        .block();

    assertThat(sink.rows("orders").get("1").text("note")).isEqualTo("kept");
    assertThat(sink.rows("orders")).containsKey("2");
    assertThat(deadLetters.letters()).hasSize(1);
  }
}
