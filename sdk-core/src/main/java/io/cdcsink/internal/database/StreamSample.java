package io.cdcsink.internal.database;

import static java.util.stream.Collectors.groupingBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.internal.migration.ColumnWatch;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceLog;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.source.database.StreamedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The newest rows of each table in a stream's log, and the tables that its checkpoints remember.
 */
final class StreamSample {
  private static final long NEWEST_RECORDS = 1_000;

  /** For a partition that mixes tables, of which some may be quiet. */
  private static final long MIXED_RECORDS = 1_000_000;

  private static final int MAX_TABLES = 10_000;
  private static final long MAX_BYTES = 32 << 20;
  private static final Pattern TOPIC_OF_TABLE = Pattern.compile(".*\\.([^.]+\\.[^.]+)\\W\\d+");
  private static final Set<String> FORMATS = Set.of("debezium", "flattened");
  private static final Set<String> SCHEMES = Set.of("pg", "binlog");

  private final Format format;
  private final @Nullable Instant epoch;
  private final Map<Table, TableSample> sampled = new HashMap<>();
  private final Map<String, StreamedTable.Shown> remembered = new HashMap<>();
  private final List<String> partitions = new ArrayList<>();
  private final Set<String> partitionsOfOneTable = new HashSet<>();
  private final Set<String> mixedPartitions = new HashSet<>();

  private StreamSample(Format format, @Nullable Instant epoch) {
    this.format = format;
    this.epoch = epoch;
  }

  /**
   * Blocks.
   *
   * @param epoch when the source's log last started over, if ever
   * @param closely a table whose older records are read too
   */
  static StreamSample take(
      Source source,
      Format format,
      Collection<Checkpoint> checkpoints,
      @Nullable Instant epoch,
      @Nullable Table closely) {
    var sample = new StreamSample(format, epoch);
    for (Checkpoint checkpoint : checkpoints) {
      ColumnWatch.stored(checkpoint.formatState())
          .shown(epoch)
          .forEach((table, shown) -> sample.remembered.merge(table, shown, StreamSample::merged));
    }
    SourceLog log = source.openLog();
    if (log != null) {
      try (log) {
        // A pipe has no end, and reading it would take its records from the pipeline.
        var extents = log.extents().stream().filter(e -> e.end() < Long.MAX_VALUE).toList();
        extents.forEach(extent -> sample.partitions.add(extent.partition()));
        sample.read(log, extents, NEWEST_RECORDS);
        sample.read(
            log,
            extents.stream().filter(e -> sample.mayHoldMore(e, closely)).toList(),
            MIXED_RECORDS);
      }
    }
    return sample;
  }

  /** Each partition's checkpoint knows only that partition's rows. */
  private static StreamedTable.Shown merged(StreamedTable.Shown one, StreamedTable.Shown other) {
    boolean isOtherNewer =
        one.newest() != null
            && other.newest() != null
            && other.newest().isComparableTo(one.newest())
            && other.newest().compareTo(one.newest()) > 0;
    StreamedTable.Shown newer = isOtherNewer ? other : one;
    StreamedTable.Shown older = isOtherNewer ? one : other;
    Set<String> masked = new HashSet<>(newer.masked());
    if (!newer.hasSchemas()) {
      masked.removeIf(name -> older.columns().contains(name) && !older.masked().contains(name));
    }
    return new StreamedTable.Shown(
        newer.columns(),
        masked,
        newer.hasSchemas(),
        newer.newest(),
        List.of(),
        newer.storedTypes(),
        newer.typesOf());
  }

  private boolean mayHoldMore(SourceLog.Extent extent, @Nullable Table closely) {
    return extent.end() - extent.first() > NEWEST_RECORDS
        && (mixedPartitions.contains(extent.partition())
            || (closely != null && extent.partition().contains(closely.name()))
            || !partitionsOfOneTable.contains(extent.partition()));
  }

  private void read(SourceLog log, List<SourceLog.Extent> extents, long records) {
    Map<String, Long> from = new HashMap<>();
    Map<String, Long> to = new HashMap<>();
    for (SourceLog.Extent extent : extents) {
      from.put(extent.partition(), Math.max(extent.first(), extent.end() - records));
      to.put(extent.partition(), extent.end());
    }
    if (!extents.isEmpty()) {
      log.read(
          from,
          to,
          page -> {
            page.records().stream()
                .collect(groupingBy(SourceRecord::topic))
                .forEach((topic, ofTopic) -> decode(page.partition(), topic, ofTopic));
            return true;
          });
    }
  }

  private void decode(String partition, String topic, List<SourceRecord> records) {
    Decoder decoder = format.decoder(topic, null);
    decoder.prepare(records).block();
    for (SourceRecord record : records) {
      List<Change> changes;
      try {
        changes = decoder.decode(record);
      } catch (RuntimeException undecodable) {
        continue; // The run reports it, when it gets there.
      }
      for (Change change : changes) {
        requireLogPosition(change, decoder.formatName());
        add(partition, change, record.size());
      }
    }
  }

  private static void requireLogPosition(Change change, @Nullable String formatName) {
    String scheme = change.version().scheme();
    if (!SCHEMES.contains(scheme) || (formatName != null && !FORMATS.contains(formatName))) {
      throw new SetupException(
          ("Rows of the source database cannot be ordered among the changes of %s, which have the"
                  + " format %s and versions of the scheme %s. That takes Debezium's records from"
                  + " PostgreSQL, MySQL or MariaDB, with their log positions as versions.")
              .formatted(change.table(), formatName, scheme));
    }
  }

  private void add(String partition, Change change, int bytes) {
    if (change.after() == null
        || (sampled.size() == MAX_TABLES && !sampled.containsKey(change.table()))) {
      return;
    }
    (partition.contains(change.table().name()) ? partitionsOfOneTable : mixedPartitions)
        .add(partition);
    sampled
        .computeIfAbsent(change.table(), table -> new TableSample(epoch))
        .add(change, bytes, MAX_BYTES / sampled.size() / 8);
  }

  /**
   * The stream's names for those of a database's tables that it shows.
   *
   * @throws SetupException if it shows tables, and none of them is the database's
   */
  Set<Table> tablesAmong(List<Table> stored) {
    Set<Table> tables = new HashSet<>();
    for (Table table : stored) {
      sampled.keySet().stream()
          .filter(streamed -> StreamedTable.names(streamed, table))
          .forEach(tables::add);
      String ending = "." + table;
      for (String name : remembered.keySet()) {
        if (("." + name).endsWith(ending)) {
          String origin = name.substring(0, Math.max(0, name.length() - ending.length()));
          tables.add(new Table(origin, table.database(), table.schema(), table.name()));
        }
      }
    }
    if (tables.isEmpty() && !sampled.isEmpty()) {
      throw new SetupException(
          ("The source database has none of the stream's tables, such as %s. Check its URL, and that"
                  + " its user may read them.")
              .formatted(sampled.keySet().iterator().next()));
    }
    return tables;
  }

  /** The partitions whose topics are named after one of these tables, as Debezium names them. */
  Map<String, Table> partitionsOf(List<Table> stored) {
    Map<String, Table> byEnding = new HashMap<>();
    for (Table table : stored) {
      String owner = table.schema().isEmpty() ? table.database() : table.schema();
      byEnding.put(owner + "." + table.name(), table);
    }
    Map<String, Table> tables = new TreeMap<>();
    for (String partition : partitions) {
      Matcher topic = TOPIC_OF_TABLE.matcher(partition);
      if (topic.matches() && byEnding.containsKey(topic.group(1))) {
        tables.put(partition, byEnding.get(topic.group(1)));
      }
    }
    return tables;
  }

  StreamedTable.@Nullable Shown of(Table table) {
    TableSample sample = sampled.get(table);
    StreamedTable.Shown earlier = remembered.get(table.toString());
    return sample != null ? sample.shown(earlier) : earlier;
  }
}
