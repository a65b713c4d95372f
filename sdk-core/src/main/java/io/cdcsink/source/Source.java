package io.cdcsink.source;

import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.source.database.SourceDatabase;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A log of records. It holds settings only, so one source can serve many runs. */
@FunctionalInterface
public interface Source {

  /** Makes the reader for one run, without blocking. */
  SourceReader open(Assignments assignments);

  /** The pipeline's name unless it is given one. Default "cdcsink". */
  default String name() {
    return "cdcsink";
  }

  /**
   * Opens the source's log for operators' tools, and may block. Null, the default, if it has none
   * to show.
   */
  default @Nullable SourceLog openLog() {
    return null;
  }

  /**
   * Opens the source for the checkpoint tools, and may block. Default: {@link #openLog()}.
   *
   * @param hasStore whether the pipeline keeps its checkpoints in a store
   */
  default @Nullable SourceCheckpoints openCheckpoints(String pipeline, boolean hasStore) {
    return openLog();
  }

  /**
   * Whether a run may close its reader and open another, which goes on where {@link Assignments}
   * says. A run does so when a sink has lost changes. Default true.
   */
  default boolean isResumable() {
    return true;
  }

  /**
   * Whether the source's readers keep what they commit, for a pipeline with no store. Default true.
   */
  default boolean keepsCheckpoints() {
    return true;
  }

  /**
   * The tables whose whole rows it sends, to check the pipeline's names against at the start. It
   * must not block. Empty, the default, if only the records can tell.
   */
  default Mono<Set<Table>> tables() {
    return Mono.empty();
  }

  /**
   * The database that the source reads, if the source has a connection of its own. Null by default.
   */
  default @Nullable SourceDatabase database() {
    return null;
  }

  /** Says where a record is, for messages. */
  default String describe(String partition, long offset) {
    return partition + " offset " + offset;
  }

  /**
   * Finds what would keep a run from reading, and changes nothing. Signal an error if the source
   * cannot be reached. It must not block. Default: it is reported as not checked.
   *
   * @param stored the checkpoints in the pipeline's store; null if they are unknown, or there is no
   *     store
   */
  default Flux<Finding> check(
      String pipeline, boolean hasStore, @Nullable Map<String, Checkpoint> stored) {
    return Flux.just(Finding.notChecked("This kind of source has no check."));
  }
}
