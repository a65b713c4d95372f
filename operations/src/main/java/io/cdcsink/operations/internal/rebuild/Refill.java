package io.cdcsink.operations.internal.rebuild;

import io.cdcsink.change.Table;
import io.cdcsink.operations.internal.job.Job;
import java.util.List;

/** Where a rebuild's rows come from. Only the rebuild writes to the new targets until the swap. */
public interface Refill extends AutoCloseable {

  /** All the tables that the sink takes. */
  List<Table> tables();

  /** Fills the new targets of these tables, and verifies them. Gives the number of rows. */
  long fill(List<Table> tables, Job job, CheckedWrites writes);

  /**
   * Writes the changes that have come since. While writes to the live targets are held, it leaves
   * no key behind them, so the pipeline's next partial change merges into a current row.
   */
  void catchUp(CheckedWrites writes, boolean writesAreHeld);

  /** Called after the swap. Gives what was left unread, in whole sentences. */
  default List<String> finish() {
    return List.of();
  }

  @Override
  void close();
}
