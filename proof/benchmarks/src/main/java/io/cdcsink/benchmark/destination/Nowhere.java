package io.cdcsink.benchmark.destination;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/** No destination, and so no rows to be wrong. */
final class Nowhere implements Destination {
  static Sink sink(String url) {
    return Sink.of("none", batch -> Mono.empty());
  }

  @Override
  public Map<String, ?> sinkSettings() {
    return Map.of();
  }

  @Override
  public boolean keepsRows() {
    return false;
  }

  @Override
  public boolean hasOneAddress() {
    return false;
  }

  @Override
  public String url() {
    return "";
  }

  @Override
  public void reset(Workload workload) {}

  @Override
  public Map<Integer, JsonNode> read(String table, List<Integer> keys) {
    return Map.of();
  }

  @Override
  public long bytes() {
    return 0;
  }

  @Override
  public int wrongRows(ChangeLog log) {
    return 0;
  }

  @Override
  public void close() {}
}
