package io.cdcsink.internal.engine.intake;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.internal.engine.delivery.Footprint;
import io.cdcsink.internal.engine.delivery.RowId;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.migration.ColumnWatch;
import io.cdcsink.internal.migration.Notices;
import io.cdcsink.internal.names.CheckedFormat;
import io.cdcsink.source.Origin;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Decodes one partition's records, for a run and for the tools alike. It has a decoder for each
 * topic, and their state. Any thread may call it, one at a time and in the records' order.
 */
public final class PartitionDecoder {
  private static final Logger log = LoggerFactory.getLogger(PartitionDecoder.class);
  private static final int MAX_TOPICS = 10_000;

  /** In the state beside the topics, none of which Kafka lets have such a name. */
  private static final String LATEST_WRITE = "(latest write)";

  private final String partition;
  private final Format format;
  private final Declarations declarations;
  private final Map<String, Decoder> decoders = new HashMap<>();
  private final Set<String> touched = new HashSet<>();
  private final FormatStates state;
  private long latestWrite;

  private @Nullable ColumnWatch columns;

  /** Whether a run is at a record that nothing is known to precede. Samples often start there. */
  private boolean opensRun;

  public PartitionDecoder(
      String partition, Format format, Declarations declarations, Map<String, String> state) {
    this.partition = partition;
    this.format = format;
    this.declarations = declarations;
    this.state = new FormatStates(state);
    latestWrite = Long.parseLong(state.getOrDefault(LATEST_WRITE, "0"));
    CheckedFormat.resume(format, state);
  }

  /** For a run, which also looks for migrations in the decoded changes. */
  PartitionDecoder reportingTo(Notices notices) {
    columns = new ColumnWatch(notices, state.get(ColumnWatch.STATE_KEY));
    opensRun = state.snapshot().isEmpty();
    return this;
  }

  public Mono<Void> prepare(List<SourceRecord> records) {
    if (!records.isEmpty() && haveOneTopic(records)) {
      return decoder(records.get(0).topic()).prepare(records);
    }
    Map<String, List<SourceRecord>> byTopic = new LinkedHashMap<>();
    for (SourceRecord record : records) {
      byTopic.computeIfAbsent(record.topic(), topic -> new ArrayList<>()).add(record);
    }

    return Mono.when(
        byTopic.entrySet().stream()
            .map(topic -> decoder(topic.getKey()).prepare(topic.getValue()))
            .toList());
  }

  private static boolean haveOneTopic(List<SourceRecord> records) {
    String topic = records.get(0).topic();
    return records.stream().allMatch(record -> record.topic().equals(topic));
  }

  /** Adds the record's results to the list. The record must have been prepared. */
  public void decode(SourceRecord record, List<DecodeResult> results) {
    List<Change> changes;
    try {
      changes = changesIn(record);
    } catch (RuntimeException e) {
      results.add(
          new DecodeResult.Unreadable(record, Failures.ofFunction("the format", e), state()));
      return;
    }
    if (changes.isEmpty()) {
      results.add(new DecodeResult.Skipped(record));
    }
    for (Change undeclared : changes) {
      try {
        for (Change declared : declarations.apply(undeclared)) {
          Change change = declared.toBuilder().readAt(partition, record.offset()).build();
          results.add(
              new DecodeResult.Ready(
                  record, undeclared, change, RowId.of(change), Footprint.of(change, record)));
        }
      } catch (RuntimeException e) {
        results.add(
            new DecodeResult.Misfit(record, undeclared, Failures.ofFunction("the format", e)));
      }
    }
  }

  private List<Change> changesIn(SourceRecord record) {
    if (record.size() > SourceRecord.MAX_BYTES) {
      throw new BadChangeException(
          "the record is larger than the limit of " + (SourceRecord.MAX_BYTES >> 20) + " MiB");
    }
    Decoder decoder = decoder(record.topic());
    touched.add(record.topic());
    List<Change> changes = requireNonNull(decoder.decode(inOrder(record)));
    if (columns != null) {
      changes.forEach(columns::observe);
    }
    if (opensRun && record.value() == null && changes.isEmpty()) {
      log.warn(
          "Skipping null values from {} until a change comes: they have no table or version",
          record);
    }
    opensRun = false;
    return changes;
  }

  /** Producers' clocks can step back, and within a partition only the offsets count. */
  private SourceRecord inOrder(SourceRecord record) {
    Origin origin = record.origin();
    if (origin == null) {
      return record;
    }
    latestWrite = Math.max(latestWrite, origin.latest());
    return origin.latest() == latestWrite
        ? record
        : record.from(new Origin(origin.log(), origin.writtenAt(), latestWrite));
  }

  private Decoder decoder(String topic) {
    Decoder decoder = decoders.get(topic);
    if (decoder == null) {
      if (decoders.size() == MAX_TOPICS) {
        throw new SetupException(
            "One partition holds more than " + MAX_TOPICS + " topics. Split it.");
      }
      decoder = format.decoder(topic, state.get(topic));
      decoders.put(topic, decoder);
    }
    return decoder;
  }

  /** The decoders' state as of now. The map never changes afterwards. */
  Map<String, String> state() {
    for (String topic : touched) {
      state.set(topic, decoder(topic).state());
    }
    touched.clear();
    if (latestWrite > 0) {
      state.set(LATEST_WRITE, Long.toString(latestWrite));
    }
    String watched = columns == null ? null : columns.state();
    if (watched != null) {
      state.set(ColumnWatch.STATE_KEY, watched);
    }
    return state.snapshot();
  }

  /** By topic, where a decoder says. */
  public Map<String, String> formats() {
    Map<String, String> formats = new HashMap<>();
    decoders.forEach(
        (topic, decoder) -> formats.compute(topic, (name, none) -> decoder.formatName()));
    return formats;
  }
}
