package io.cdcsink.sink;

import io.cdcsink.change.Table;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * New targets that are filled beside an open sink's live ones, and then take their place. No method
 * may block, and failures are signalled as in {@link Sink#write}.
 */
public interface Replacement {

  /** How far a new target has come. */
  enum State {
    EMPTY,
    HAS_ROWS,
    /** It is the live target already. */
    LIVE
  }

  /** A sink like the live one that writes to the new targets. It is not open. */
  Sink sink();

  /** The name of the table's live target. */
  String liveTarget(Table table);

  /** The name of the table's new target. */
  String newTarget(Table table);

  /** Creates the table's new target if it is missing. An empty target is left with no guards. */
  Mono<State> prepare(Table table);

  /**
   * The keys for which the live target is ahead, each as the target spells it and with its guard: a
   * row that is newer than the new target's guard, or a tombstone above a row of the new target. A
   * key that an earlier call gave may be left out, unless it has changed since.
   */
  Flux<Map.Entry<String, Guard>> behind(Table table);

  /**
   * Holds up all writes to the tables' live targets, runs {@code catchUp}, and puts the new targets
   * in their place with their guards, in one step for readers. Held writes then go to the new
   * targets. The live targets' tombstones stay in force.
   *
   * @return for the operator, in whole sentences: where the old rows are kept, and what is left
   */
  Mono<List<String>> swap(List<Table> tables, Mono<Void> catchUp);
}
