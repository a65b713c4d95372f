package io.cdcsink.sink;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Shows whether a table or an index has lost rows. The pipeline keeps a few written rows of each
 * target with its {@link Marks}, and looks them up when the target's generation changes. So a
 * target that was emptied is told from one that was only rewritten. No method may block.
 */
public interface RowProbe {

  /**
   * A row that the sink wrote or deleted.
   *
   * @param row any text by which {@link #find} can look the row up, in a later run too
   */
  record Witness(String target, String row, Guard guard) {}

  /**
   * The guards that are stored for a witness now.
   *
   * @param row the guard of the row, or the witness's own if the row has none; null if there is no
   *     row
   * @param deletion the newer of its tombstone and its table's last truncate; null if there is
   *     neither
   */
  record Stored(@Nullable Guard row, @Nullable Guard deletion) {}

  /** A witness for each of these changes, in order. The sink has applied them in this run. */
  Mono<List<Witness>> locate(List<Change> applied);

  /** Up to three rows that the sink holds for the table, for a copy that has no marks yet. */
  Mono<List<Witness>> sample(Table table);

  /**
   * For each target, a text that changes when the target is emptied, replaced or restored, such as
   * an index's UUID. It is empty for a target that does not exist.
   */
  Mono<Map<String, String>> generations(Set<String> targets);

  /** One answer for each witness, in order. A target that does not exist has no row. */
  Mono<List<Stored>> find(List<Witness> witnesses);
}
