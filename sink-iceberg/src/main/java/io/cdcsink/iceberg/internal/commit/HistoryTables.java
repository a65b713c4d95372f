package io.cdcsink.iceberg.internal.commit;

import io.cdcsink.failure.SetupException;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import io.cdcsink.iceberg.internal.stage.Stage;
import io.cdcsink.iceberg.internal.stage.StagedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the table for a history, and keeps its metadata small. */
final class HistoryTables {
  private static final Logger log = LoggerFactory.getLogger(HistoryTables.class);
  private static final String SOURCE_TABLE = "cdcsink.source-table";
  private static final String METRICS = TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX;
  private static final int SNAPSHOTS = 100;
  private static final int SNAPSHOTS_PER_EXPIRY = 10;

  private HistoryTables() {}

  static Table open(Warehouse warehouse, StagedTable staged) {
    Table table =
        warehouse.findOrCreate(staged.target(), HistoryColumns.SCHEMA, properties(staged));
    Stage.requireSameSource(
        staged.target(), table.properties().getOrDefault(SOURCE_TABLE, ""), staged.source());
    if (table.spec().isPartitioned()) {
      throw new SetupException(
          "%s is partitioned, and the sink writes no partitions. Remove its partition fields."
              .formatted(table.name()));
    }
    return table;
  }

  private static Map<String, String> properties(StagedTable staged) {
    Map<String, String> properties = new HashMap<>();
    properties.put(SOURCE_TABLE, staged.source().toString());
    properties.put(TableProperties.MIN_SNAPSHOTS_TO_KEEP, String.valueOf(SNAPSHOTS));
    properties.put(TableProperties.MAX_SNAPSHOT_AGE_MS, "1");
    properties.put(TableProperties.MANIFEST_MIN_MERGE_COUNT, "20");
    // A row group is built in memory, so its size is checked often enough for large rows.
    properties.put(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, String.valueOf(16 << 20));
    properties.put(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "2");
    properties.put(TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "50");
    // Whole bounds let a commit skip the files that cannot hold its changes.
    properties.put(METRICS + HistoryColumns.POSITION, "full");
    properties.put(METRICS + HistoryColumns.VERSION, "full");
    properties.put(METRICS + HistoryColumns.KEY, "truncate(64)");
    for (String unique :
        List.of(
            HistoryColumns.KEY,
            HistoryColumns.VERSION,
            HistoryColumns.SEQUENCE,
            HistoryColumns.POSITION)) {
      properties.put(TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + unique, "false");
    }
    return properties;
  }

  /** Goes by the table's own properties, which its owner may change. No row is lost by it. */
  static void expireSnapshots(Warehouse warehouse, Table table) {
    int kept =
        PropertyUtil.propertyAsInt(
            table.properties(), TableProperties.MIN_SNAPSHOTS_TO_KEEP, SNAPSHOTS);
    if (table.history().size() < (long) kept + SNAPSHOTS_PER_EXPIRY
        || !PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true)) {
      return;
    }
    try {
      table
          .expireSnapshots()
          .planWith(warehouse.pool())
          .executeDeleteWith(warehouse.pool())
          .cleanExpiredMetadata(true)
          .commit();
    } catch (RuntimeException e) {
      log.warn("Old snapshots of {} stay until its next commit: {}", table.name(), e.toString());
    }
  }
}
