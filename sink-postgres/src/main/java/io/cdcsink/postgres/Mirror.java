package io.cdcsink.postgres;

/** A target as we write it for one source table: by this key, with its guards under this id. */
final class Mirror {
  private final int id;
  private final TargetTable table;
  private final RowKey key;
  private final SourceValues values;
  private final CarriedColumns carried = new CarriedColumns();

  Mirror(int id, TargetTable table, RowKey key, boolean sameTypes) {
    this.id = id;
    this.table = table;
    this.key = key;
    values = new SourceValues(table, sameTypes);
  }

  int id() {
    return id;
  }

  TargetTable table() {
    return table;
  }

  RowKey key() {
    return key;
  }

  SourceValues values() {
    return values;
  }

  CarriedColumns carried() {
    return carried;
  }
}
