package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.simulation.Chance;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The partitioned log: the database's history with duplicates, stale copies, garbage, heartbeats
 * and gaps in the offsets. It is made at the start and published little by little.
 */
final class Log {
  static final int MIN_RECORD_BYTES = 40;

  private final Chance chance;
  private final List<Event> history = new ArrayList<>();
  private final List<List<Entry>> partitions = new ArrayList<>();
  private final List<Entry> entries = new ArrayList<>();
  private final Map<SourceRecord, Entry> byRecord = new HashMap<>();
  private final int[] ends;
  private final long[] earliest;
  private int published;

  /** One record, which holds any number of changes. */
  record Entry(int partition, SourceRecord record, List<Event> events, boolean garbage) {
    @Override
    public String toString() {
      return record + " " + (garbage ? "garbage" : events);
    }
  }

  Log(Chance chance, Settings settings) {
    this.chance = chance;
    ends = new int[settings.partitions()];
    earliest = new long[ends.length];
    IntStream.range(0, ends.length).forEach(i -> partitions.add(new ArrayList<>()));
    var database = new Database(chance, settings);
    IntStream.range(0, settings.changes()).forEach(i -> history.add(database.next()));

    List<Event> order = new ArrayList<>(history);
    // Partial changes rest on first deliveries being in order. Whole rows do not.
    for (int i = 1; i < order.size() && !settings.partials(); i++) {
      if (chance.percent(settings.duplicates())) {
        Collections.swap(order, i, Math.max(0, i - chance.between(1, 5)));
      }
    }
    for (int i = 0; i < order.size(); i++) {
      append(order.get(i));
      if (chance.percent(settings.duplicates())) {
        int from = Math.max(0, i - chance.between(0, 8));
        order.subList(from, chance.percent(30) ? i + 1 : from + 1).forEach(this::append);
      }
      if (chance.percent(3)) {
        append(
            order.get(i).partition(),
            new ArrayList<>(),
            settings.troubles() > 0 && chance.percent(50));
      }
    }
  }

  private void append(Event event) {
    Entry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
    if (last != null && last.partition == event.partition() && !last.garbage && chance.percent(5)) {
      last.events.add(event);
    } else {
      append(event.partition(), new ArrayList<>(List.of(event)), false);
    }
  }

  private void append(int partition, List<Event> events, boolean garbage) {
    List<Entry> before = partitions.get(partition);
    long offset = offsetAfter(partition, before.size()) + chance.oneOf(0, 0, 0, 2);
    byte[] value = new byte[chance.between(MIN_RECORD_BYTES, 2 * MIN_RECORD_BYTES)];
    var record = new SourceRecord(name(partition), offset, null, value, List.of());
    var entry = new Entry(partition, record, events, garbage);
    before.add(entry);
    entries.add(entry);
    byRecord.put(record, entry);
  }

  static String name(int partition) {
    return "p" + partition;
  }

  static int partition(String name) {
    return name.charAt(1) - '0';
  }

  void publish(int count) {
    for (int i = 0; i < count && !isComplete(); i++) {
      ends[entries.get(published++).partition]++;
    }
  }

  /** Records before the offset cannot be read again. With 0, the log is whole. */
  void cut(int partition, long offset) {
    earliest[partition] = offset;
  }

  long earliest(int partition) {
    return earliest[partition];
  }

  boolean isComplete() {
    return published == entries.size();
  }

  List<Entry> all() {
    return entries;
  }

  List<Entry> published() {
    return entries.subList(0, published);
  }

  List<Entry> published(int partition) {
    return partitions.get(partition).subList(0, ends[partition]);
  }

  /** How many of a partition's records lie before the offset. */
  int countBefore(int partition, long offset) {
    List<Entry> all = partitions.get(partition);
    int count = 0;
    while (count < all.size() && all.get(count).record.offset() < offset) {
      count++;
    }
    return count;
  }

  long offsetAfter(int partition, int count) {
    return count == 0 ? 0 : partitions.get(partition).get(count - 1).record.offset() + 1;
  }

  long endOffset(int partition) {
    return offsetAfter(partition, ends[partition]);
  }

  Entry entryOf(SourceRecord record) {
    return byRecord.get(record);
  }

  Event eventOf(Change change) {
    return history.get((int) change.sourceTime().toEpochMilli() - 1);
  }
}
