package io.cdcsink.iceberg;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.operations.DeadLetters;
import io.cdcsink.sink.Delivery;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class PartialChangesTest {
  @TempDir Path folder;
  private Histories histories;

  @BeforeEach
  void useFolder() {
    histories = new Histories(folder);
  }

  private static TestChange whole(int id, int version) {
    return insert("t", id).at(version).with("n", version).with("body", "large");
  }

  private static TestChange partial(int id, int version) {
    return update("t", id).at(version).with("n", version).with("body", TestChange.UNCHANGED);
  }

  private int deadLettersOf(int batch, TestChange... log) {
    var queue = new MemoryDeadLetters();
    CdcPipeline.from(MemorySource.of(log))
        .delivery(Delivery.defaults().withBatch(batch, 1 << 20))
        .deadLetters(queue)
        .to(histories.sink().build())
        .run()
        .block();
    return queue.letters().size();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void onlyAChangeWithNoRowIsRefusedWhereverTheEarlierChangesAre(int batch) {
    histories.deliver(
        whole(0, 1),
        truncate("t").at(2),
        whole(1, 3),
        whole(2, 4),
        whole(3, 5),
        delete("t", 3).at(6));

    int refused =
        deadLettersOf(
            batch,
            whole(4, 7),
            delete("t", 2).at(8),
            partial(4, 9), // staged
            partial(1, 10), // committed
            partial(0, 11), // truncated
            partial(2, 12), // its delete is staged
            partial(3, 13), // its delete is committed
            partial(5, 14), // never there
            whole(5, 15),
            partial(5, 16));

    assertThat(refused).isEqualTo(4);
    assertThat(histories.current("t"))
        .extracting(row -> row.text("id") + " " + row.text("n") + " " + row.text("body"))
        .containsExactlyInAnyOrder("1 10 large", "4 9 large", "5 16 large");
  }

  @Test
  void aReplayIsNotRefusedForALaterDeleteOrTruncate() {
    histories.deliver(
        whole(1, 1),
        partial(1, 2),
        truncate("t").at(3),
        whole(2, 4),
        partial(2, 5),
        delete("t", 2).at(6));

    assertThat(deadLettersOf(100, partial(1, 2), partial(2, 5))).isZero();
    assertThat(histories.count("t")).isEqualTo(6);
  }

  @Test
  void tellsThousandsOfKeysApart() {
    histories.deliver(
        IntStream.range(0, 3_000)
            .mapToObj(id -> id % 100 == 0 ? delete("t", id).at(1) : whole(id, 1))
            .toArray(TestChange[]::new));

    assertThat(
            deadLettersOf(
                1_000,
                IntStream.range(0, 3_000)
                    .mapToObj(id -> partial(id, 2))
                    .toArray(TestChange[]::new)))
        .isEqualTo(30);
  }

  @Test
  void aLookUpCompletesAChangeWithNoRow() {
    CdcPipeline.from(MemorySource.of(partial(1, 5)))
        .completePartialChanges(
            1, change -> Mono.just(Row.fromJson("{\"id\":1,\"n\":9,\"body\":\"found\"}")))
        .to(histories.sink().build())
        .run()
        .block();

    assertThat(histories.current("t"))
        .containsExactly(Row.fromJson("{\"id\":1,\"n\":5,\"body\":\"found\"}"));
  }

  @Test
  void aRedriveAddsTheChangeOnceItsRowIsThere() {
    CdcPipeline pipeline =
        CdcPipeline.from(MemorySource.of(partial(1, 5)))
            .deadLetters(FileDeadLetters.of(folder.resolve("letters.jsonl")))
            .to(histories.sink().build());
    pipeline.run().block();
    assertThat(DeadLetters.of(pipeline).redrive().failedAgain()).isOne();
    histories.deliver(whole(1, 1));

    assertThat(DeadLetters.of(pipeline).redrive().resolved()).isOne();

    histories.deliver(partial(1, 5));
    assertThat(histories.count("t")).isEqualTo(2);
    assertThat(histories.current("t"))
        .containsExactly(Row.fromJson("{\"id\":1,\"n\":5,\"body\":\"large\"}"));
  }
}
