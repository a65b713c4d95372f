package io.cdcsink.kafka.sink.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.kafka.sink.internal.client.Topics;
import io.cdcsink.kafka.sink.internal.record.Envelopes;
import io.cdcsink.kafka.sink.internal.record.Layout;
import io.cdcsink.kafka.sink.internal.store.DiskMap;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** One batch on its way through the guards, which are the topic's own records. */
public final class BatchWrite {
  private final Layout layout;

  /** Whether a record key can come twice: as every change, or from two tables. */
  private final boolean mayRepeat;

  private final List<Item> items = new ArrayList<>();
  private final Set<String> topics = new HashSet<>();

  /** A change with its record's parts, or with the reason why it can have none. */
  private static final class Item {
    final Change change;
    String topic = "";
    byte[] key = {};
    byte[] envelope = {};
    @Nullable CdcException flaw;
    boolean wasSent;

    Item(Change change) {
      this.change = change;
    }
  }

  /** Encodes the changes without blocking, so that the thread which writes need not. */
  public BatchWrite(Batch batch, Layout layout, boolean everyChange) {
    this.layout = layout;
    mayRepeat =
        everyChange
            || batch.changes().stream()
                .anyMatch(c -> !c.table().equals(batch.changes().get(0).table()));
    for (Change change : batch.changes()) {
      var item = new Item(change);
      items.add(item);
      try {
        item.topic = layout.topic(change);
        item.key = layout.key(change).getBytes(UTF_8);
        item.envelope = change.isPartial() ? item.envelope : Envelopes.write(change);
        topics.add(item.topic);
      } catch (BadChangeException e) {
        item.flaw = e;
      }
    }
  }

  /** Blocks. */
  public List<Outcome> run(TopicLog log) {
    List<Outcome> outcomes = new ArrayList<>(items.size());
    log.append(
        topics,
        copies -> {
          outcomes.clear();
          var choice = new Choice(log.topics, copies);
          items.forEach(item -> outcomes.add(choice.take(item)));
          return choice.records;
        });
    return outcomes;
  }

  /** The records to send, given one state of the topics. */
  private final class Choice {
    final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    private final Topics admin;
    private final Map<String, LocalTopic> copies;
    private final Map<List<Object>, DiskMap.Stored> chosen = new HashMap<>();
    private final Set<List<Object>> failed = new HashSet<>();

    Choice(Topics admin, Map<String, LocalTopic> copies) {
      this.admin = admin;
      this.copies = copies;
    }

    Outcome take(Item item) {
      try {
        if (item.flaw != null) {
          throw item.flaw;
        } else if (!failed.isEmpty() && failed.contains(rowOf(item))) {
          throw new RetryLaterException("an earlier change to its key failed");
        }
        LocalTopic topic = requireNonNull(copies.get(item.topic));
        Outcome outcome = judge(item, topic);
        if (item.wasSent && outcome instanceof Outcome.Stale) {
          repeatStored(item, topic);
        }
        return outcome;
      } catch (BadChangeException | RetryLaterException e) {
        failed.add(rowOf(item));
        return Outcome.failed(e);
      }
    }

    /** A consumer with Kafka's default isolation has seen the aborted record, which is older. */
    private void repeatStored(Item item, LocalTopic topic) {
      DiskMap.Stored earlier = chosen.get(placeOf(item));
      DiskMap.Stored stored = earlier != null ? earlier : topic.records.get(item.key);
      Change last = topic.change(stored);
      int partition = topic.partitionOf(item.key, stored);
      records.add(
          stored == null || last == null || topic.isTruncated(last)
              ? Layout.nullRecord(topic.name, partition, item.key, new byte[0])
              : layout.record(topic.name, partition, item.key, last, stored.value()));
    }

    private List<Object> placeOf(Item item) {
      return mayRepeat ? List.of(item.topic, ByteBuffer.wrap(item.key)) : List.of();
    }

    private DiskMap.@Nullable Stored stored(Item item, LocalTopic topic) {
      DiskMap.Stored earlier = chosen.get(placeOf(item));
      return earlier != null ? earlier : topic.records.getFor(item.key, item.change);
    }

    private Outcome judge(Item item, LocalTopic topic) {
      Change change = item.change;
      DiskMap.Stored stored = stored(item, topic);
      Change last = topic.change(stored);
      if (last != null && !layout.isSameTable(change.table(), last.table())) {
        throw Renames.clash(change.table(), last.table().toString(), "topic " + topic.name);
      }
      Guard floor = topic.floor(change.table());
      if (floor != null && floor.refuses(change)) {
        return Outcome.stale(floor);
      }
      // A consumer may read the truncate later, from another partition, and must spare this row.
      boolean tied = floor != null && floor.version().equals(change.version());
      Change next =
          tied ? change.toBuilder().version(change.version().followedBy(0)).build() : change;
      if (last != null && Guard.of(last).refuses(next)) {
        return Outcome.stale(Guard.of(last));
      }
      if (next.isPartial()) {
        next = whole(next, last == null || topic.isTruncated(last) ? null : last.after());
      }
      byte[] envelope = tied || change.isPartial() ? Envelopes.write(next) : item.envelope;
      if (stored == null || !Arrays.equals(stored.value(), envelope)) { // a replay adds no record
        int partition = topic.partitionOf(item.key, stored);
        var record = layout.record(topic.name, partition, item.key, next, envelope);
        admin.checkSize(record);
        records.add(record);
        item.wasSent = true;
        if (mayRepeat) {
          chosen.put(placeOf(item), new DiskMap.Stored(item.key, partition, envelope));
        }
      }
      return Outcome.applied();
    }
  }

  private static List<Object> rowOf(Item item) {
    return List.of(item.change.table(), item.change.key());
  }

  /** Compaction keeps only a key's last record, so each record holds the whole row. */
  private static Change whole(Change partial, @Nullable Row stored) {
    Row row = partial.row();
    if (stored != null) {
      Set<String> missing = partial.missingColumns();
      List<String> order =
          row.mergedOver(stored).columns().stream()
              .filter(c -> missing.isEmpty() || missing.contains(c) || partial.row().has(c))
              .toList();
      // Without the old values go their types, which may have changed.
      row = row.mergedOver(stored.without(row.columns().toArray(String[]::new))).select(order);
    } else if (partial.completeness() != Completeness.PARTIAL_OR_NEW) {
      throw new MissingRowException();
    }
    return partial.toBuilder().after(row, Set.of()).build();
  }
}
