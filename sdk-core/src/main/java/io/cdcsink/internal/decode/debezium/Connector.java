package io.cdcsink.internal.decode.debezium;

import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.json.JsonSlice;
import java.util.Locale;

/** The connectors whose log positions are understood. */
enum Connector {
  POSTGRESQL,
  MYSQL,
  SQL_SERVER,
  ORACLE,
  MONGODB,
  SCYLLA,
  UNKNOWN;

  /**
   * Finds the connector by name, since other connectors use the same fields differently; if that
   * was trimmed, by its fields.
   */
  static Connector of(JsonSlice source) {
    if (source.spells("connector", "postgresql")) {
      return POSTGRESQL;
    }
    return switch (Fields.textOrEmpty(source, "connector").toLowerCase(Locale.ROOT)) {
      case "postgresql" -> POSTGRESQL;
      case "mysql", "mariadb" -> MYSQL;
      case "sqlserver" -> SQL_SERVER;
      case "oracle" -> ORACLE;
      case "mongodb" -> MONGODB;
      case "scylla" -> SCYLLA;
      case "" -> byFields(source);
      // Forks of the PostgreSQL connector go by other names.
      default -> source.get("lsn") != null ? POSTGRESQL : UNKNOWN;
    };
  }

  /** False where the connector is named but the fields of its position were left out. */
  boolean hasPositionIn(JsonSlice source) {
    return this != UNKNOWN && this == byFields(source);
  }

  private static Connector byFields(JsonSlice source) {
    if (source.has("lsn") || source.get("sequence") != null) {
      return POSTGRESQL;
    } else if (source.has("file") && source.has("pos")) {
      return MYSQL;
    } else if (source.has("commit_lsn")) {
      return SQL_SERVER;
    } else if (source.has("scn") || source.has("commit_scn")) {
      return ORACLE;
    } else if (source.has("ord")) {
      return MONGODB;
    }
    return source.has("keyspace_name") ? SCYLLA : UNKNOWN;
  }
}
