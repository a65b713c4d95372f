package io.cdcsink.differential.database;

import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Identity;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.differential.schema.TypeCatalog;
import io.cdcsink.testkit.server.MariaDbServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A source database in MariaDB. */
public final class MariaDbSource extends SourceDatabase {
  private static final TypeCatalog TYPES = TypeCatalog.of("mariadb");

  private final MariaDbServer server;

  public MariaDbSource(MariaDbServer server, String name) {
    super(name, server.jdbcUrl(), new Session(server.jdbcUrl()), TYPES);
    this.server = server;
    session()
        .execute("SET sql_mode = 'STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES', time_zone = '+00:00'");
    session().execute("CREATE DATABASE " + name);
    session().execute("USE " + name);
  }

  @Override
  public List<Identity> identities() {
    // MariaDB logs whole rows unless it is told otherwise.
    return List.of(Identity.FULL, Identity.FULL, Identity.FULL, Identity.FULL, Identity.KEYLESS);
  }

  @Override
  public Map<String, String> retypings() {
    return Map.of(
        "tinyint", "smallint",
        "smallint", "int",
        "int", "bigint",
        "mediumint", "decimal(12,2)",
        "mediumint unsigned", "varchar(20)",
        "decimal(12,2)", "decimal(20,6)",
        "varchar(20)", "text",
        "varbinary(20)", "blob",
        "datetime", "datetime(6)",
        "datetime(3)", "datetime(6)");
  }

  @Override
  public String quote(String name) {
    return '`' + name + '`';
  }

  @Override
  public String definition(Column column) {
    return quote(column.name())
        + " "
        + column.type().sql()
        + (column.nullable() ? " NULL" : " NOT NULL")
        + (column.defaultValue().isEmpty() ? "" : " DEFAULT " + column.defaultValue());
  }

  @Override
  public List<String> create(Table table) {
    String partitioning =
        table.partitioned() ? " PARTITION BY KEY (" + names(table.key()) + ") PARTITIONS 2" : "";
    return List.of("CREATE TABLE " + quote(table.name()) + " " + elements(table) + partitioning);
  }

  @Override
  public String retype(Column column) {
    return "MODIFY COLUMN " + definition(column);
  }

  @Override
  public String asText(Column column) {
    String value = quote(column.name());
    return switch (column.type().kind()) {
      case BYTES -> "CONCAT('\\x', LOWER(HEX(" + value + ")))";
      case BITS ->
          "LPAD(BIN(%s), %s, '0')".formatted(value, column.type().sql().replaceAll("\\D", ""));
      // As text, a float has only six digits.
      case REAL -> "CAST(" + value + " AS DOUBLE)";
      case TIMESTAMPTZ -> "CONCAT(" + value + ", '+00')";
      default -> "CAST(" + value + " AS CHAR)";
    };
  }

  @Override
  public Map<String, String> connector(Path folder) {
    return Map.of(
        "connector.class",
        "io.debezium.connector.mariadb.MariaDbConnector",
        "database.hostname",
        MariaDbServer.HOST,
        "database.port",
        String.valueOf(server.port()),
        "database.user",
        "root",
        "database.server.id",
        String.valueOf(server.newReplicaId()),
        "database.include.list",
        name(),
        "schema.history.internal",
        "io.debezium.storage.file.history.FileSchemaHistory",
        "schema.history.internal.file.filename",
        folder.resolve("history").toString(),
        "schema.history.internal.store.only.captured.databases.ddl",
        "true");
  }

  @Override
  public void close() {
    session().execute("DROP DATABASE " + name());
    session().close();
  }
}
