package io.cdcsink.operations.internal.verify;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;

/**
 * Completes partial changes from the log as it was before any shaping. A row that returns to {@code
 * keepRows} needs that, since its large columns were sent while the copy did not hold it.
 */
final class UnshapedRows implements AutoCloseable {
  private final Scratch scratch = new Scratch();
  private final Spool log = new Spool(scratch, "log");
  private final PipelineView pipeline;
  private boolean isEmpty = true;

  UnshapedRows(PipelineView pipeline) {
    this.pipeline = pipeline;
    scratch.update("CREATE TEMP TABLE wanted (tbl, key, PRIMARY KEY (tbl, key))");
    scratch.update("CREATE INDEX log_by_key ON log (tbl, key)");
  }

  void want(Change partial) {
    scratch.update(
        "INSERT OR IGNORE INTO wanted VALUES (?, ?)",
        log.numberOf(partial.table()),
        partial.key().id());
    isEmpty = false;
  }

  boolean wantsNone() {
    return isEmpty;
  }

  /** Takes the log's next change, and keeps it if its key is wanted. */
  void offer(Change unshaped) {
    if (unshaped.operation() == Operation.TRUNCATE || isWanted(unshaped)) {
      try {
        log.add(unshaped.toBuilder().before(null).build(), "");
      } catch (BadChangeException undecodable) {
        // What is known of the row ends here.
        log.add(unshaped.toBuilder().operation(Operation.DELETE).before(null).build(), "");
      }
    }
  }

  private boolean isWanted(Change change) {
    return scratch.count(
            "SELECT count(*) FROM wanted WHERE tbl = ? AND key = ?",
            log.numberOf(change.table()),
            change.key().id())
        > 0;
  }

  /** The change over its whole row as a sink gets it; unchanged if the log lacks that row. */
  Change complete(Change partial, SinkView sink) {
    return log.asOf(partial)
        .map(source -> pipeline.shape(source).then(sink::shape).change())
        .map(partial::mergedOver)
        .orElse(partial);
  }

  @Override
  public void close() {
    scratch.close();
  }
}
