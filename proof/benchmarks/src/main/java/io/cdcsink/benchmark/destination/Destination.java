package io.cdcsink.benchmark.destination;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.Workload;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A durable server of the benchmark's own. */
public interface Destination extends AutoCloseable {
  /** Where changes go. With {@code NONE} they are read and dropped. */
  enum Kind {
    NONE,
    REDIS,
    POSTGRES,
    ELASTICSEARCH;

    public Destination start() throws Exception {
      return switch (this) {
        case NONE -> new Nowhere();
        case REDIS -> new Redis();
        case POSTGRES -> new Postgres();
        case ELASTICSEARCH -> new Elasticsearch();
      };
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  String url();

  /** Removes all rows and guards, and makes the workload's empty tables. */
  void reset(Workload workload) throws Exception;

  /** The rows that these keys have now. */
  Map<Integer, JsonNode> read(String table, List<Integer> keys) throws Exception;

  /** The size of all that it holds. */
  long bytes() throws Exception;

  /** Compares every key's row with the log's last word on it. */
  default int wrongRows(ChangeLog log) throws Exception {
    Workload workload = log.workload();
    int page = 5_000 * workload.tables();
    int wrong = 0;
    for (int from = 0; from < workload.keys(); from += page) {
      Map<String, List<Integer>> tables =
          IntStream.range(from, Math.min(from + page, workload.keys()))
              .boxed()
              .collect(Collectors.groupingBy(workload::tableOf));
      for (Map.Entry<String, List<Integer>> table : tables.entrySet()) {
        Map<Integer, JsonNode> rows = read(table.getKey(), table.getValue());
        wrong +=
            (int) table.getValue().stream().filter(key -> !log.isRight(key, rows.get(key))).count();
      }
    }
    return wrong;
  }

  @Override
  void close();
}
