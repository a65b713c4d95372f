package io.cdcsink.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.Source;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/**
 * The tests that a checkpoint store must pass. Each step opens a new store, as a new process would.
 */
public abstract class CheckpointStoreContract {
  private final String pipeline = "contract-" + UUID.randomUUID();

  /** A new store on the same storage as this test's earlier ones. */
  protected abstract CheckpointStore newStore();

  /** Overwrites the checkpoint of the pipeline's partition with garbage, through another client. */
  protected abstract void damage(String pipeline, String partition);

  @Test
  public void startsEmpty() {
    assertThat(load(pipeline)).isEmpty();
  }

  @Test
  public void keepsEveryPartOfACheckpoint() {
    String hostile = "a'b\"c\\d {x}:* ;-- Zoë\n";
    var checkpoint =
        new Checkpoint(
            new Position(Long.MAX_VALUE, hostile),
            "log-1",
            Map.of("topic", hostile),
            Set.of("a", hostile));
    use(store -> store.save(pipeline + hostile, Map.of(hostile, checkpoint)));

    assertThat(load(pipeline + hostile)).isEqualTo(Map.of(hostile, checkpoint));
  }

  @Test
  public void keepsPipelinesAndPartitionsApart() {
    save(Map.of("p0", at(1), "p1", at(2)));
    use(store -> store.save(pipeline + "-other", Map.of("p0", at(9))));
    save(Map.of("p1", at(3)));

    assertThat(load(pipeline)).isEqualTo(Map.of("p0", at(1), "p1", at(3)));
  }

  @Test
  public void aFormerOwnerCannotMoveItBack() {
    long big = 1L << 53;
    save(Map.of("p0", at(123), "p1", at(big + 1), "p2", at(23)));
    save(Map.of("p0", at(23), "p1", at(big), "p2", at(123)));

    assertThat(load(pipeline)).isEqualTo(Map.of("p0", at(123), "p1", at(big + 1), "p2", at(123)));
  }

  @Test
  public void acceptsAnEqualOffset() {
    var sameOffset = new Checkpoint(Position.at(5), "log", Map.of(), Set.of("sink"));
    save(Map.of("p0", at(5)));
    save(Map.of("p0", sameOffset));

    assertThat(load(pipeline)).isEqualTo(Map.of("p0", sameOffset));
  }

  @Test
  public void aResetCanMoveItBackOrRemoveIt() {
    save(Map.of("p0", at(9), "p1", at(9)));
    use(store -> store.save(pipeline + "-other", Map.of("p0", at(9))));
    use(store -> store.reset(pipeline, Map.of("p0", at(2))));
    assertThat(load(pipeline)).isEqualTo(Map.of("p0", at(2)));

    use(store -> store.reset(pipeline, Map.of()));

    assertThat(load(pipeline)).isEmpty();
    assertThat(load(pipeline + "-other")).containsKey("p0");
  }

  @Test
  public void aDamagedCheckpointStopsThePipeline() {
    var source = MemorySource.of(TestChange.insert("orders", 1));
    run(source);
    damage(pipeline, "test.public.orders");

    assertThatThrownBy(() -> run(source))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("damaged");
    assertThat(source.recordsRead()).isOne();
  }

  @Test
  public void aPipelineGoesOnFromIt() {
    TestChange first = TestChange.insert("orders", 1);
    run(MemorySource.of(first));

    RunSummary second =
        run(MemorySource.of(first, TestChange.insert("orders", 2), TestChange.insert("orders", 3)));

    assertThat(second.records()).isEqualTo(2);
  }

  private RunSummary run(Source source) {
    return requireNonNull(
        CdcPipeline.from(source)
            .name(pipeline)
            .checkpoints(newStore())
            .to(MemorySink.create())
            .run()
            .block());
  }

  private static Checkpoint at(long offset) {
    return Checkpoint.at(Position.at(offset));
  }

  private void save(Map<String, Checkpoint> checkpoints) {
    use(store -> store.save(pipeline, checkpoints));
  }

  private Map<String, Checkpoint> load(String name) {
    return use(store -> store.load(name)).orElseThrow();
  }

  private <T> Optional<T> use(Function<CheckpointStore, Mono<T>> call) {
    CheckpointStore store = newStore();
    try {
      store.open().block();
      return call.apply(store).blockOptional();
    } finally {
      store.close().block();
    }
  }
}
