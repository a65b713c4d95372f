package io.cdcsink.simulation.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.format.Format;
import io.cdcsink.simulation.Chance;
import io.cdcsink.source.SourceRecord;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A source database whose history is known, and the partitioned log of that history. */
final class Tables {
  static final int COUNT = 3;
  static final int PARTITIONS = 2 * COUNT;

  final List<List<SourceRecord>> log =
      Stream.<List<SourceRecord>>generate(ArrayList::new).limit(PARTITIONS).toList();
  private final Chance chance;
  private final int keys;
  private final List<Change> history = new ArrayList<>();
  private final Map<String, TreeMap<Long, Row>> rows = new HashMap<>();

  Tables(Chance chance) {
    this.chance = chance;
    keys = chance.oneOf(2, 4, 7);
  }

  static String name(int table) {
    return "t" + table;
  }

  /** In the order of their keys. */
  Collection<Row> rows(String table) {
    return rows.getOrDefault(table, new TreeMap<>()).values();
  }

  void change() {
    int table = chance.between(0, COUNT - 1);
    long id = chance.between(1, keys);
    long version = history.size() + 1L;
    TreeMap<Long, Row> own = rows.computeIfAbsent(name(table), name -> new TreeMap<>());
    Row old = own.get(id);
    var change =
        Change.builder(Table.named(name(table)), Operation.UPDATE, Version.of("sim", version))
            .key(Key.of("id", id));
    if (chance.percent(2)) {
      own.clear();
      change.operation(Operation.TRUNCATE).key(Key.none());
    } else if (old != null && chance.percent(20)) {
      own.remove(id);
      change.operation(Operation.DELETE);
    } else {
      Row row = Row.empty().with("id", id).with("row", name(table) + "/" + id + "/" + version);
      for (String column : List.of("a", "b")) {
        row = row.with(column, old != null && chance.percent(60) ? old.get(column) : joinValue());
      }
      boolean isPartial = old != null && chance.percent(20);
      own.put(id, isPartial ? row.with("b", old.get("b")) : row);
      change.after(isPartial ? row.without("b") : row, isPartial ? Set.of("b") : Set.of());
    }
    history.add(change.build());
    append(2 * table + (int) (id % 2), Long.toString(version).getBytes(UTF_8));
  }

  private Object joinValue() {
    long value = chance.between(1, keys);
    return chance.percent(15)
        ? null
        : chance.percent(20) ? BigDecimal.valueOf(value * 10, 1) : (Object) value;
  }

  /** Publishes a partition's last records again, as a connector does after its restart. */
  void replay() {
    int partition = chance.between(0, PARTITIONS - 1);
    List<SourceRecord> records = log.get(partition);
    List.copyOf(records.subList(Math.max(0, records.size() - chance.between(1, 6)), records.size()))
        .forEach(record -> append(partition, record.value()));
  }

  private void append(int partition, byte[] value) {
    log.get(partition)
        .add(new SourceRecord("log", log.get(partition).size(), null, value, List.of()));
  }

  Format format() {
    return (topic, state) ->
        record -> List.of(history.get(Integer.parseInt(new String(record.value(), UTF_8)) - 1));
  }
}
