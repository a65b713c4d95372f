package io.cdcsink.database.internal.outline;

import io.cdcsink.database.internal.mysql.MysqlUrl;
import io.cdcsink.database.internal.server.Sql;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Set;

/** Reads an {@link Outline} of one database from MySQL or MariaDB. */
final class MysqlOutline {
  private static final String TABLES =
      """
      SELECT CONCAT(TABLE_SCHEMA, '.', TABLE_NAME), TABLE_SCHEMA, TABLE_NAME,
        CASE
          WHEN TABLE_TYPE <> 'BASE TABLE' THEN 'it is system-versioned.'
          WHEN keyed IS NULL THEN CONCAT('it has no primary key. Run: ALTER TABLE `',
                                         REPLACE(TABLE_NAME, '`', '``'), '` ADD PRIMARY KEY (...)')
        END,
        keyed IS NOT NULL
      FROM information_schema.TABLES
        LEFT JOIN (SELECT DISTINCT CAST(TABLE_NAME AS BINARY) AS keyed FROM information_schema.STATISTICS
                   WHERE TABLE_SCHEMA = ? AND INDEX_NAME = 'PRIMARY') k ON keyed = CAST(TABLE_NAME AS BINARY)
      WHERE TABLE_SCHEMA = ? AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')
      """;

  private static final String COLUMNS =
      """
      SELECT CONCAT(TABLE_SCHEMA, '.', TABLE_NAME), COLUMN_NAME,
        DATA_TYPE LIKE '%char' OR DATA_TYPE LIKE '%text', COLUMN_KEY = 'PRI', 1
      FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? ORDER BY ORDINAL_POSITION
      """;

  private static final String REFERENCES =
      """
      SELECT CONCAT(TABLE_SCHEMA, '.', TABLE_NAME), CONSTRAINT_NAME,
        CONCAT(REFERENCED_TABLE_SCHEMA, '.', REFERENCED_TABLE_NAME), COLUMN_NAME, REFERENCED_COLUMN_NAME
      FROM information_schema.KEY_COLUMN_USAGE
      WHERE TABLE_SCHEMA = ? AND REFERENCED_TABLE_NAME IS NOT NULL
      ORDER BY CONSTRAINT_NAME, ORDINAL_POSITION
      """;

  private static final String CHECKPOINT_TABLE =
      "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = 'cdcsink' AND TABLE_NAME = 'checkpoints'";

  private MysqlOutline() {}

  static Outline read(MysqlUrl url) throws SQLException {
    String database = url.settings().get("database");
    if (database == null) {
      throw new IllegalArgumentException(
          "End the MySQL URL with a database, as in mysql://user@host/shop");
    }
    try (var sql = new Sql(url::open, Types.VARCHAR)) {
      return new Outline(
          database,
          url.toString(),
          database,
          Set.of(database),
          sql.rows(CHECKPOINT_TABLE).isEmpty()
              ? Set.of()
              : Set.copyOf(sql.texts("SELECT slot FROM cdcsink.checkpoints")),
          OutlineRows.tables(
              sql.rows(TABLES, database, database),
              sql.rows(COLUMNS, database),
              sql.rows(REFERENCES, database)));
    }
  }
}
