package io.cdcsink.internal.names;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.cdcsink.change.Change;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceLog;
import io.cdcsink.source.SourceLog.Extent;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** The oldest and the newest changes of each of a log's partitions. Blocks. */
record LogSample(SourceLog log, Format format, Consumer<Change> changes) {
  private static final long RECORDS = 100_000;
  private static final long MIN_RECORDS_PER_PARTITION = 10;

  void read(List<Extent> extents, BooleanSupplier isEnough) {
    // A pipe has no end, and reading it would take its records from the pipeline.
    List<Extent> finite = extents.stream().filter(e -> e.end() < Long.MAX_VALUE).toList();
    long share = Math.max(MIN_RECORDS_PER_PARTITION, RECORDS / Math.max(1, finite.size()));
    ToLongFunction<Extent> oldestEnd = e -> Math.min(e.first() + share, e.end());
    read(offsets(finite, Extent::first), offsets(finite, oldestEnd), isEnough);
    read(
        offsets(finite, e -> Math.max(oldestEnd.applyAsLong(e), e.end() - share)),
        offsets(finite, Extent::end),
        isEnough);
  }

  private void read(Map<String, Long> from, Map<String, Long> to, BooleanSupplier isEnough) {
    if (!isEnough.getAsBoolean()) {
      log.read(
          from,
          to,
          page -> {
            decode(page);
            return !isEnough.getAsBoolean();
          });
    }
  }

  private void decode(Page page) {
    page.records().stream()
        .collect(groupingBy(SourceRecord::topic))
        .forEach(
            (topic, records) -> {
              Decoder decoder = format.decoder(topic, null);
              decoder.prepare(records).block();
              decode(decoder, records, changes);
            });
  }

  /** Gives the changes of those records that can be decoded. */
  static void decode(Decoder decoder, List<SourceRecord> records, Consumer<Change> changes) {
    for (SourceRecord record : records) {
      try {
        decoder.decode(record).forEach(changes);
      } catch (RuntimeException undecodable) {
        // The run reports this record when it reaches it.
      }
    }
  }

  private static Map<String, Long> offsets(List<Extent> extents, ToLongFunction<Extent> offset) {
    return extents.stream().collect(toMap(Extent::partition, offset::applyAsLong));
  }
}
