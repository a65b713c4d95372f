package io.cdcsink.operations;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.operations.internal.inspect.StreamCounts;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceLog;
import io.cdcsink.source.database.RowPage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Reads a stream to see what is in it. It writes nothing and joins no group. Embedded Debezium has
 * no log to read again, so its stream is shown as a snapshot of its tables. Not thread-safe.
 *
 * <pre>{@code
 * try (Inspection found = Inspect.of(source, Formats.auto()).run()) {
 *   found.summary().tables();
 * }
 * }</pre>
 */
public final class Inspect {
  private static final int PAGE_ROWS = 2_000;
  private static final long PAGE_BYTES = 4 << 20;

  private final PipelineView pipeline;
  private final List<UnaryOperator<Change>> mappings = new ArrayList<>();
  private final Map<String, Predicate<Change>> conditions = new LinkedHashMap<>();
  private Instant from = Instant.MIN;
  private Instant to = Instant.MAX;
  private Progress progress = (step, done) -> {};

  private Inspect(PipelineView pipeline) {
    this.pipeline = pipeline;
    mappings.addAll(pipeline.mappingsForDisplay());
  }

  /** With no declared keys or types, and rows shown as they are. */
  public static Inspect of(Source source, Format format) {
    return of(CdcPipeline.from(source).format(format).to(Sink.of("none", batch -> Mono.empty())));
  }

  /**
   * With a pipeline's source, format, keys and types. All changes are counted, whatever it filters.
   * Rows are shown after its own mappings and without the values that any sink redacts or drops,
   * under the column's name before that sink's mappings.
   */
  public static Inspect of(CdcPipeline pipeline) {
    return new Inspect(PipelineView.of(pipeline));
  }

  /**
   * From this time on: the record's own time in Kafka, and the source time in a file. Default: from
   * the beginning.
   */
  public Inspect from(Instant time) {
    from = time;
    return this;
  }

  /** Up to just before this time. Default: to where the log ends at the start. */
  public Inspect to(Instant time) {
    to = time;
    return this;
  }

  /** Applies a mapping, such as {@link Mappings#redact}, to each change before it is shown. */
  public Inspect showing(UnaryOperator<Change> mapping) {
    mappings.add(mapping);
    return this;
  }

  /** Counts and keeps the changes that meet a condition. One on which it throws does not. */
  public Inspect match(String name, Predicate<Change> condition) {
    conditions.put(name, condition);
    return this;
  }

  /** Tells a listener how far it is. Default: none. */
  public Inspect progress(Progress listener) {
    progress = listener;
    return this;
  }

  /** Reads the stream into temporary files, which the result keeps until it is closed. */
  public Inspection run() {
    if (!from.isBefore(to)) {
      throw new IllegalArgumentException(
          "The time to read from must be before the time to read to");
    }
    var scratch = new Scratch();
    try {
      var counts = new StreamCounts(scratch, pipeline.source(), conditions);
      LogDecoder decoder = pipeline.decoder();
      if (Logs.hasOnlyDatabase(pipeline)) {
        readTables(counts);
      } else {
        try (SourceLog log = Logs.require(pipeline.source(), "Inspecting")) {
          read(log, decoder, counts);
        }
      }
      return new Inspection(
          scratch, counts.spool(), counts.summary(decoder.formats(), progress), mappings);
    } catch (RuntimeException e) {
      scratch.close();
      throw e;
    }
  }

  private void readTables(StreamCounts counts) {
    if (!from.equals(Instant.MIN) || !to.equals(Instant.MAX)) {
      throw new IllegalArgumentException(
          "This source keeps no past changes, so only its tables' current rows can be inspected, with no times");
    }
    try (SourceTables database = Logs.openDatabase(pipeline)) {
      for (SourceTable table : tablesOf(database)) {
        String cursor = null;
        do {
          RowPage page = table.read(cursor, PAGE_ROWS, PAGE_BYTES);
          page.rows().forEach(counts::addRow);
          progress.at("reading the tables", counts.records());
          cursor = page.next();
        } while (cursor != null);
      }
    }
  }

  /** Before its first run, a source has published no table, and knows only which it could read. */
  private List<SourceTable> tablesOf(SourceTables database) {
    List<Table> streamed = database.tables();
    if (!streamed.isEmpty()) {
      return streamed.stream().map(database::table).toList();
    }
    List<SourceTable> readable = new ArrayList<>();
    for (Table table : pipeline.source().tables().blockOptional().orElse(Set.of())) {
      try {
        readable.add(database.table(table));
      } catch (SetupException unreadable) {
        LoggerFactory.getLogger(Inspect.class)
            .warn("Leaving out {}. {}", table, unreadable.getMessage());
      }
    }
    return readable;
  }

  private void read(SourceLog log, LogDecoder decoder, StreamCounts counts) {
    List<SourceLog.Extent> extents = log.extents();
    Map<String, Long> starts = from.equals(Instant.MIN) ? null : log.offsetsAt(from);
    Map<String, Long> stops = to.equals(Instant.MAX) ? null : log.offsetsAt(to);
    boolean bySourceTime =
        starts == null && stops == null && !(from.equals(Instant.MIN) && to.equals(Instant.MAX));
    log.read(
        requireNonNullElse(starts, Logs.offsets(extents, SourceLog.Extent::first)),
        requireNonNullElse(stops, Logs.offsets(extents, SourceLog.Extent::end)),
        page -> {
          decoder.decode(
              page,
              decoded -> {
                if (!bySourceTime || decoded.changes().stream().anyMatch(this::isInTime)) {
                  counts.add(decoded);
                }
              });
          progress.at("reading the log", counts.records());
          return true;
        });
  }

  private boolean isInTime(Change change) {
    Instant time = change.sourceTime();
    return time != null && !time.isBefore(from) && time.isBefore(to);
  }
}
