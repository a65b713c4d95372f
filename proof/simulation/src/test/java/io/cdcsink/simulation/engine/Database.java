package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.simulation.Chance;
import io.cdcsink.simulation.engine.Event.Trouble;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Makes a history. A column's value is the version that last set it. */
final class Database {
  private static final List<String> TABLES = List.of("a", "a", "a", "b");
  private static final List<String> COLUMNS = List.of("x", "y", "z");
  private static final List<Trouble> TROUBLES =
      List.of(
          Trouble.FLAKY,
          Trouble.FLAKY,
          Trouble.FLAKY,
          Trouble.STUBBORN,
          Trouble.POISON,
          Trouble.UNMAPPABLE);

  private final Chance chance;
  private final Settings settings;
  private final Map<String, Map<String, Object>> rows = new HashMap<>();
  private int version;

  Database(Chance chance, Settings settings) {
    this.chance = chance;
    this.settings = settings;
  }

  Event next() {
    version++;
    String table = chance.oneOf(TABLES);
    if (settings.truncates() && chance.percent(5)) {
      rows.keySet().removeIf(key -> key.startsWith(table));
      Change truncate = change(table, Operation.TRUNCATE).build();
      return new Event(version, table, 0, truncate, null, Trouble.NONE, Trouble.NONE);
    }
    int id = chance.between(1, settings.keys());
    String key = table + "/" + id;
    Change change = change(table, key).key(Key.ofText(String.valueOf(id))).build();
    int partition = (settings.scattered() ? chance.between(0, 11) : id) % settings.partitions();
    Trouble inCopy = trouble();
    Trouble inJournal = inCopy == Trouble.UNMAPPABLE && chance.percent(50) ? inCopy : trouble();
    return new Event(version, key, partition, change, rows.get(key), inCopy, inJournal);
  }

  private Change.Builder change(String table, String key) {
    Map<String, Object> before = rows.remove(key);
    if (before != null && settings.deletes() && chance.percent(20)) {
      return change(table, Operation.DELETE);
    }
    boolean partial = before != null && settings.partials() && chance.percent(70);
    Map<String, Object> set = new TreeMap<>();
    (partial ? List.of(chance.oneOf(COLUMNS)) : COLUMNS)
        .forEach(column -> set.put(column, version));
    Map<String, Object> after = new TreeMap<>(partial ? before : set);
    after.putAll(set);
    rows.put(key, after);
    return change(table, before == null ? Operation.INSERT : Operation.UPDATE)
        .after(Row.of(set))
        .completeness(partial ? Completeness.PARTIAL : Completeness.WHOLE);
  }

  private Change.Builder change(String table, Operation operation) {
    return Change.builder(Table.named(table), operation, Version.of("sim", version))
        .sourceTime(Instant.ofEpochMilli(version));
  }

  private Trouble trouble() {
    return chance.percent(settings.troubles()) ? chance.oneOf(TROUBLES) : Trouble.NONE;
  }
}
