package io.cdcsink.debezium.internal.catalog;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What is remembered of a table, kept small since every checkpoint holds it. {@link Relation}
 * explains the fields.
 *
 * @param partitions its leaves, by OID
 */
public record Fingerprint(
    long oid,
    long owner,
    long namedBy,
    long fileNode,
    List<Long> memberships,
    List<Integer> key,
    Map<Long, Partition> partitions,
    List<Column> columns) {

  /**
   * A leaf.
   *
   * @param attachedBy the transactions that joined it and its parents to the table
   */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  public record Partition(long fileNode, List<Long> attachedBy) {}

  /** A column, with digests of its name and its type. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  public record Column(int number, int name, int type) {
    static Column of(Relation.Column column) {
      return new Column(column.number(), column.name().hashCode(), column.type().hashCode());
    }
  }

  static Fingerprint of(Relation table, Catalog catalog) {
    Map<Long, Partition> partitions =
        catalog
            .leaves(table)
            .filter(leaf -> table.partitioned())
            .collect(toMap(Relation::oid, leaf -> partition(leaf, table, catalog)));
    return new Fingerprint(
        table.oid(),
        table.owner(),
        table.namedBy(),
        table.fileNode(),
        catalog.memberships(table),
        table.keyNumbers(),
        new TreeMap<>(partitions),
        table.columns().stream().map(Column::of).toList());
  }

  private static Partition partition(Relation leaf, Relation table, Catalog catalog) {
    return new Partition(
        leaf.fileNode(),
        Stream.concat(Stream.of(leaf), catalog.ancestors(leaf))
            .takeWhile(level -> level.oid() != table.oid())
            .map(Relation::attachedBy)
            .toList());
  }
}
