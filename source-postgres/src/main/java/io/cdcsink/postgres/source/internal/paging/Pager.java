package io.cdcsink.postgres.source.internal.paging;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.source.internal.table.SourceTable;
import io.cdcsink.source.PolledPage;
import reactor.core.publisher.Mono;

/** One way to find a table's next rows. It serves one run. */
interface Pager {
  /** Runs in a READ COMMITTED transaction, so each statement sees all that committed before it. */
  Mono<PolledPage> pageAfter(Cursor cursor, Session session, SourceTable table);
}
