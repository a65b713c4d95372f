package io.cdcsink.sink;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Small texts that the pipeline keeps in an open sink's destination, to notice when the destination
 * has lost rows. A mark says how far the log has been applied. Store marks so that they share the
 * fate of the rows, in a flush, a crash or a restore, and never among the rows themselves.
 *
 * <p>No method may block, and failures are signalled as in {@link Sink#write}. Only the first three
 * methods are required.
 */
public interface Marks {

  /**
   * The marks of these names that exist, once for each part of the destination that can go back by
   * itself. One server is one part, and so is each primary of a Redis Cluster. A name that ends in
   * "/log" may never have been written.
   */
  Mono<List<Map<String, String>>> read(Set<String> names);

  /** Like {@link #read}, for a check, which may write nothing. Default: {@link #read}. */
  default Mono<List<Map<String, String>>> peek(Set<String> names) {
    return read(names);
  }

  /** Stores each mark under its name in every part, after the rows that were acknowledged. */
  Mono<Void> write(Map<String, String> marks);

  /** Removes marks that no checkpoint refers to. */
  Mono<Void> remove(Set<String> names);

  /**
   * A text that changes whenever acknowledged writes may have been lost, as at a server's restart
   * or a failover. The changes since the last mark are then sent again. Default: it never changes.
   */
  default Mono<String> generation() {
    return Mono.just("");
  }

  /** For a destination in which a table can go back while the marks stay. Default: none. */
  default @Nullable RowProbe probe() {
    return null;
  }

  /**
   * At most 100 characters to keep in the checkpoint, where they outlive the whole destination.
   * Empty, the default, leaves the last note as it is.
   */
  default String note() {
    return "";
  }

  /**
   * Comes before lost changes are sent again. Forget anything cached about the destination, and
   * remove anything that would refuse those changes, such as the guard of a row that is gone.
   *
   * @param lostTargets those that a {@link RowProbe} found wanting, with the generation that they
   *     had
   * @param note the last {@link #note()}
   */
  default Mono<Void> prepareRefill(Map<String, String> lostTargets, String note) {
    return Mono.empty();
  }
}
