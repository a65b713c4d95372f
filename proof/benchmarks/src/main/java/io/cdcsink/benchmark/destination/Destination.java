package io.cdcsink.benchmark.destination;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.Workload;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A durable server of the benchmark's own. */
public interface Destination extends AutoCloseable {
  int ROWS_PER_READ = 5_000;

  String url();

  /** The item of a pipeline file's {@code sinks} that writes to this server. */
  Map<String, ?> sinkSettings();

  /** Whether rows can be read back. */
  default boolean keepsRows() {
    return true;
  }

  /** Whether a reader sees each write at once, and not only after a paced commit. */
  default boolean showsEachWrite() {
    return keepsRows();
  }

  /** Whether clients use no address but {@link #url}, so that one proxy carries every request. */
  default boolean hasOneAddress() {
    return true;
  }

  /** Removes all rows and guards, and makes the workload's empty tables. */
  void reset(Workload workload) throws Exception;

  /** The rows that these keys have now. */
  Map<Integer, JsonNode> read(String table, List<Integer> keys) throws Exception;

  /** The size of the stored rows and guards. */
  long bytes() throws Exception;

  /** Visits each of the workload's rows with its key. Override where a scan is cheaper. */
  default void forEachRow(Workload workload, BiConsumer<Integer, JsonNode> visitor)
      throws Exception {
    int page = ROWS_PER_READ * workload.tables();
    for (int from = 0; from < workload.keys(); from += page) {
      Map<String, List<Integer>> keysByTable =
          IntStream.range(from, Math.min(from + page, workload.keys()))
              .boxed()
              .collect(Collectors.groupingBy(workload::tableOf));
      for (Map.Entry<String, List<Integer>> table : keysByTable.entrySet()) {
        read(table.getKey(), table.getValue()).forEach(visitor);
      }
    }
  }

  /** Compares every key's row with the key's last change in the log. */
  default int wrongRows(ChangeLog log) throws Exception {
    var wrong = new BitSet();
    IntStream.range(0, log.workload().keys()).filter(log::hasRow).forEach(wrong::set);
    forEachRow(log.workload(), (key, row) -> wrong.set(key, !log.isRight(key, row)));
    return wrong.cardinality();
  }

  @Override
  void close();
}
