package io.cdcsink.benchmark.workload;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Describes a stream of Debezium PostgreSQL changes.
 *
 * @param lateShare the share of records that are late copies of older changes
 */
public record Workload(
    String name,
    KeyPattern pattern,
    int changes,
    int keys,
    double lateShare,
    int tables,
    int columns,
    boolean schemas) {
  public static Workload of(KeyPattern pattern, int changes) {
    int keys = changes / pattern.changesPerKey;
    return new Workload(pattern.toString(), pattern, changes, keys, 0, 1, Rows.COLUMNS, false);
  }

  public static Workload staleReplay() {
    return new Workload("stale", KeyPattern.HOT, 20_000, 3_000, 0.03, 1, Rows.COLUMNS, false);
  }

  public Workload named(String newName) {
    return new Workload(newName, pattern, changes, keys, lateShare, tables, columns, schemas);
  }

  public Workload shaped(int tableCount, int columnCount) {
    return new Workload(name, pattern, changes, keys, lateShare, tableCount, columnCount, schemas);
  }

  public Workload withSchemas(boolean wanted) {
    return new Workload(name, pattern, changes, keys, lateShare, tables, columns, wanted);
  }

  public String tableOf(int key) {
    return tables == 1 ? "orders" : "orders_" + key % tables;
  }

  public List<String> tableNames() {
    return IntStream.range(0, tables).mapToObj(this::tableOf).toList();
  }

  public String topicOf(String table) {
    return "%s-%d-%s.public.%s".formatted(name, changes, schemas ? "schemas" : "bare", table);
  }

  public List<String> topics() {
    return tableNames().stream().map(this::topicOf).toList();
  }
}
