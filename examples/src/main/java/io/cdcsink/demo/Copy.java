package io.cdcsink.demo;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Row;
import io.cdcsink.testkit.internal.WrongRow;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One consumer's copy in one destination, compared with the source database's final rows. */
record Copy(String consumer, String destination, List<WrongRow> wrongRows) {
  static final String OURS = "cdcsink";

  /** Reads each copy back, through other clients than those that wrote it. */
  static List<Copy> compareAll(Servers servers) {
    Map<String, List<String>> keys = Shop.CAPTURE.keys();
    ElasticsearchServer search = servers.elasticsearch();
    return List.of(
        compare(
            "arrival order",
            "Elasticsearch",
            table -> search.rows(ArrivalOrder.INDEX_PREFIX + table)),
        compare(OURS, "Elasticsearch", table -> search.rows("shop-" + table)),
        compare(
            OURS,
            "PostgreSQL",
            table -> servers.postgres().rows(table, requireNonNull(keys.get(table)))),
        compare(OURS, "Redis", servers.redis()::rows));
  }

  private static Copy compare(
      String consumer, String destination, Function<String, Map<String, Row>> rows) {
    return new Copy(consumer, destination, Shop.CAPTURE.wrongRows(rows));
  }

  /** Whether this is a copy of ours that has a wrong row. */
  boolean failsTheDemo() {
    return consumer.equals(OURS) && !wrongRows.isEmpty();
  }
}
