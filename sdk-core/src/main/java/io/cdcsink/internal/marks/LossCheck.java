package io.cdcsink.internal.marks;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.RowProbe;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Looks at a sink's marks as a run's start does, and can write none. */
public final class LossCheck {
  private final MarkStore store;

  public LossCheck(String pipeline, Sink sink, Marks marks, Predicate<Table> takes) {
    store = new MarkStore(pipeline, sink, new ReadOnly(marks), takes);
  }

  /** Whether the destination has lost rows. It fails as a run would if the log lacks them. */
  public Mono<Boolean> hasLostRows(List<MarkRecovery.Start> starts) {
    return MarkRecovery.preview(store, starts);
  }

  /** The checkpoints that a backfill has left for a changed pipeline. */
  public Mono<Map<String, Checkpoint>> leftByBackfill(Set<String> partitions) {
    return store.backfills().checkpoints(partitions);
  }

  private record ReadOnly(Marks marks) implements Marks {
    @Override
    public Mono<List<Map<String, String>>> read(Set<String> names) {
      return marks.peek(names);
    }

    @Override
    public Mono<Void> write(Map<String, String> texts) {
      return Mono.error(new UnsupportedOperationException());
    }

    @Override
    public Mono<Void> remove(Set<String> names) {
      return Mono.error(new UnsupportedOperationException());
    }

    @Override
    public @Nullable RowProbe probe() {
      return marks.probe();
    }
  }
}
