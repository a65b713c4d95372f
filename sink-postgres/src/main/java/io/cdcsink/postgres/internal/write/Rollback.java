package io.cdcsink.postgres.internal.write;

import io.cdcsink.postgres.internal.row.RowWrite;
import java.util.List;

/** Rolls a transaction back, guards and all, because these of its writes cannot be applied. */
final class Rollback extends RuntimeException {
  private static final long serialVersionUID = 1;

  final transient List<RowWrite> writes;

  Rollback(List<RowWrite> writes) {
    super(null, null, false, false);
    this.writes = writes;
  }
}
