package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.operations.Results.KeyStateValue;
import io.cdcsink.operations.internal.Logs;
import io.cdcsink.operations.internal.OpenCopy;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.SourceLog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows and clears the guards in a pipeline's copies. Immutable. */
public final class Guards {
  private final Plan plan;
  private final List<Plan.Route> routes;

  /** What one sink knows of a key. It refuses any change whose version is below either guard's. */
  public interface KeyState {
    /** Whether the sink holds a row for it. */
    boolean hasRow();

    /** Its guard, if it has one. */
    @Nullable Guard guard();

    /** The guard of the table's last truncate. */
    @Nullable Guard floor();
  }

  private Guards(Plan plan, List<Plan.Route> routes) {
    this.plan = plan;
    this.routes = routes;
  }

  /** For every sink that can be read back. */
  public static Guards of(CdcPipeline pipeline) {
    Plan plan = Plan.of(pipeline);
    return new Guards(plan, Routes.readable(plan));
  }

  /** For one sink alone. */
  public Guards sink(String name) {
    return new Guards(plan, List.of(Routes.named(plan, name)));
  }

  /** The sinks that {@link #clear} would clear a table's guards in. */
  public List<String> sinks() {
    return Routes.names(routes);
  }

  /**
   * By sink, what it knows of one key.
   *
   * @param table "orders" or "public.orders"
   * @param key the key's {@link Key#id() id}
   */
  public Map<String, KeyState> show(String table, String key) {
    Change probe;
    try (SourceLog log = plan.source().openLog()) {
      TableSample sample = TableSample.find(plan, log, table);
      probe = OpenCopy.probe(sample.table(), sample.key(key));
    }
    Map<String, KeyState> states = new LinkedHashMap<>();
    for (Plan.Route route : routes) {
      try (var copy = new OpenCopy(route.sink())) {
        Copy.Found found = copy.read(probe);
        states.put(
            route.sink().name(),
            new KeyStateValue(found.id() != null, found.guard(), found.floor()));
      }
    }
    return states;
  }

  /**
   * Removes a table's guards and tombstones, and leaves its rows. Until each key has changed or
   * been read again, any version of it is accepted.
   *
   * @return the table that the name stood for
   * @throws SetupException if the pipeline is running
   */
  public Table clear(String table) {
    try (SourceLog log = plan.source().openLog()) {
      Table found = TableSample.find(plan, log, table).table();
      Logs.whileStopped(plan, log, () -> routes.forEach(route -> clear(route, found)));
      return found;
    }
  }

  private static void clear(Plan.Route route, Table table) {
    try (var copy = new OpenCopy(route.sink())) {
      copy.clearGuards(table);
    }
  }
}
