package io.cdcsink.documents.internal.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.documents.internal.render.SentPages;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.internal.engine.progress.Continuity;
import io.cdcsink.internal.revision.Difference;
import io.cdcsink.internal.revision.Revision;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** The second stage's checkpoint, in the state. Saving it acknowledges the pages before it. */
final class StateCheckpoints implements CheckpointStore {
  private static final Logger log = LoggerFactory.getLogger(StateCheckpoints.class);

  /** The settings after whose change a refill would leave old documents behind. */
  private static final Set<String> STRANDING = Set.of("target", "id", "routing", "filter", "as");

  private final State state;
  private final State.Handle handle;
  private final Revision revision;
  private final Set<String> sinks;

  StateCheckpoints(State state, Revision revision, Set<String> sinks) {
    this.state = state;
    this.revision = revision;
    this.sinks = sinks;
    handle = state.handle();
  }

  @Override
  public Mono<Void> open() {
    return handle.open();
  }

  static @Nullable Checkpoint stored(View view) {
    byte[] stored = view.get(Keys.CHECKPOINT);
    return stored == null
        ? null
        : Checkpoint.fromJson(new String(stored, UTF_8), "of the documents");
  }

  /**
   * With no checkpoint every document is rendered, so none is given where that mends the copies.
   */
  @Override
  public Mono<Map<String, Checkpoint>> load(String pipeline) {
    return state.transact(
        view -> {
          Checkpoint stored = stored(view);
          return stored == null || needsRefillOnly(stored)
              ? Map.of()
              : Map.of(DocumentSource.PARTITION, stored);
        });
  }

  private boolean needsRefillOnly(Checkpoint stored) {
    List<Difference> differences = revision.differences(stored);
    boolean refills =
        (!differences.isEmpty() || !Continuity.addedSinks(stored, sinks).isEmpty())
            && differences.stream()
                .allMatch(d -> Collections.disjoint(d.settings().keySet(), STRANDING));
    if (refills) {
      log.info("The sinks of the documents have changed, so all documents are written again");
    }
    return refills;
  }

  @Override
  public Mono<Void> save(String pipeline, Map<String, Checkpoint> checkpoints) {
    Checkpoint next = checkpoints.get(DocumentSource.PARTITION);
    if (next == null) {
      // The record of sweeps is about source rows, and the first stage keeps it.
      return Mono.empty();
    }
    return state.update(
        view -> {
          Checkpoint stored = stored(view);
          if (stored == null || stored.position().offset() <= next.position().offset()) {
            view.put(Keys.CHECKPOINT, next.toJson().getBytes(UTF_8));
            SentPages.acknowledge(view, next.position().offset());
          }
        });
  }

  @Override
  public Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints) {
    Checkpoint next = checkpoints.get(DocumentSource.PARTITION);
    return state.update(
        view -> view.put(Keys.CHECKPOINT, next == null ? null : next.toJson().getBytes(UTF_8)));
  }

  @Override
  public Mono<Void> close() {
    return handle.close();
  }
}
