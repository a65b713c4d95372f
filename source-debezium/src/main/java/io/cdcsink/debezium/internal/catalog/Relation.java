package io.cdcsink.debezium.internal.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table or a partition, as the catalog has it.
 *
 * @param owned whether our user has its owner's rights
 * @param namedBy the transaction that last wrote its row type, as a rename and a new owner do
 * @param parent the table that it is a partition of, or 0
 * @param attachedBy the transaction that made it a partition
 * @param inherited whether it has children by INHERITS
 * @param hidesRows whether row-level security applies to our user
 * @param identityColumns those of the index that is its replica identity, if one is
 * @param key what Debezium makes a record's key of
 * @param refersTo the other tables that its foreign keys point to
 * @param membership the OID of the catalog row that puts it in the publication, or 0
 */
public record Relation(
    long oid,
    String schema,
    String table,
    String quoted,
    boolean partitioned,
    boolean logged,
    long owner,
    boolean owned,
    long fileNode,
    long namedBy,
    long parent,
    long attachedBy,
    boolean createdAsPartition,
    boolean inherited,
    boolean logsWholeRows,
    boolean hasDefaultIdentity,
    boolean hidesRows,
    boolean readable,
    @Nullable List<Integer> identityColumns,
    @Nullable UniqueKey key,
    List<Long> refersTo,
    long membership,
    @Nullable String rowFilter,
    List<Column> columns) {

  public record UniqueKey(List<Integer> columns, boolean primary, boolean deferrable) {}

  /**
   * A column that has not been dropped.
   *
   * @param listed whether the publication's column list has it; null if there is no list
   * @param alteredWithTable whether one transaction last altered both it and its table
   * @param enumType the enum that its values are made of, or 0
   */
  public record Column(
      int number,
      String name,
      String type,
      boolean stored,
      boolean virtual,
      @Nullable Boolean listed,
      boolean readable,
      boolean hasDefault,
      boolean alteredWithTable,
      long enumType) {

    boolean isLeftOut() {
      return Boolean.FALSE.equals(listed);
    }
  }

  /** As the user and Debezium write it. */
  public String name() {
    return schema + "." + table;
  }

  /** Without a replica identity, the server refuses updates and deletes once it is published. */
  boolean isIdentified() {
    return logsWholeRows || identityColumns != null;
  }

  boolean hasPrimaryKey() {
    return key != null && key.primary;
  }

  boolean hasStoredColumns() {
    return columns.stream().anyMatch(Column::stored);
  }

  List<Integer> keyNumbers() {
    return key == null ? List.of() : key.columns;
  }

  List<String> keyNames() {
    return names(keyNumbers());
  }

  List<String> names(List<Integer> numbers) {
    return columns.stream().filter(c -> numbers.contains(c.number)).map(Column::name).toList();
  }
}
