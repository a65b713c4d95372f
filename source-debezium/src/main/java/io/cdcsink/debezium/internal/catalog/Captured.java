package io.cdcsink.debezium.internal.catalog;

import io.cdcsink.debezium.internal.catalog.Relation.Column;
import java.util.List;

/**
 * What an engine must know of a table that it reads.
 *
 * @param key the columns of Debezium's record key
 * @param alwaysKeyed whether no change should lack a value in one of those
 * @param deferrable whether two rows can share a key inside a transaction
 * @param from what follows FROM in its snapshot, which then has the rows that the stream has
 * @param unpublished the columns that the publication's column list lacks
 */
public record Captured(
    String schema,
    String table,
    List<String> key,
    boolean alwaysKeyed,
    boolean deferrable,
    String from,
    List<String> unpublished) {

  static Captured of(Relation table, Scope scope) {
    Relation.UniqueKey key = table.key();
    return new Captured(
        table.schema(),
        table.table(),
        table.keyNames(),
        !scope.choosesKeys() && (table.hasPrimaryKey() || table.identityColumns() != null),
        key != null && key.deferrable(),
        (table.partitioned() ? "" : "ONLY ")
            + table.quoted()
            + (table.rowFilter() == null ? "" : " WHERE " + table.rowFilter()),
        table.columns().stream().filter(Column::isLeftOut).map(Column::name).toList());
  }

  public String name() {
    return schema + "." + table;
  }
}
