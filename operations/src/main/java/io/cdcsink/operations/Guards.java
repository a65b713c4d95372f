package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.guards.TableLookup;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows and clears the guards in a pipeline's copies. Immutable. */
public final class Guards {
  private final PipelineView pipeline;
  private final List<SinkView> sinks;

  /**
   * What one sink knows of a key. It refuses any change whose version is below either guard's.
   *
   * @param hasRow whether the sink holds a row for it
   * @param guard its guard, if it has one
   * @param floor the guard of the table's last truncate
   */
  public record KeyState(boolean hasRow, @Nullable Guard guard, @Nullable Guard floor) {}

  private Guards(PipelineView pipeline, List<SinkView> sinks) {
    this.pipeline = pipeline;
    this.sinks = sinks;
  }

  /** For every sink that can be read back. */
  public static Guards of(CdcPipeline pipeline) {
    PipelineView view = PipelineView.of(pipeline);
    return new Guards(view, view.readableSinks());
  }

  /** For one sink alone. */
  public Guards sink(String name) {
    return new Guards(pipeline, List.of(pipeline.sink(name)));
  }

  /** The sinks that {@link #clear} would clear a table's guards in. */
  public List<String> sinks() {
    return SinkView.names(sinks);
  }

  /**
   * By sink, what it knows of one key.
   *
   * @param table "orders" or "public.orders"
   * @param key the key's {@link Key#id() id}
   */
  public Map<String, KeyState> show(String table, String key) {
    Change probe;
    try (SourceLog log = pipeline.source().openLog()) {
      TableLookup sample = TableLookup.find(pipeline, log, table);
      probe = OpenCopy.probe(sample.table(), sample.key(key));
    }
    Map<String, KeyState> states = new LinkedHashMap<>();
    for (SinkView sink : sinks) {
      try (var copy = new OpenCopy(sink)) {
        Copy.Found found = copy.read(probe);
        states.put(
            sink.name(), new Guards.KeyState(found.id() != null, found.guard(), found.floor()));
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
    try (SourceCheckpoints source = Logs.openCheckpoints(pipeline)) {
      SourceLog log = source instanceof SourceLog own ? own : null;
      Table found = TableLookup.find(pipeline, log, table).table();
      Logs.whileStopped(pipeline, source, () -> sinks.forEach(sink -> clear(sink, found)));
      return found;
    }
  }

  private static void clear(SinkView sink, Table table) {
    try (var copy = new OpenCopy(sink)) {
      copy.clearGuards(table);
    }
  }
}
