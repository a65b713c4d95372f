package io.cdcsink.differential.database;

import static java.util.Collections.nCopies;
import static java.util.Map.entry;

import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Identity;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.differential.schema.TypeCatalog;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A source database in PostgreSQL. */
public final class PostgresSource extends SourceDatabase {
  private static final TypeCatalog TYPES = TypeCatalog.of("postgres").withArrays();
  private static final int PARTITIONS = 2;

  private final ScratchDatabases server;
  private final PostgresDatabase database;

  public PostgresSource(ScratchDatabases server, String name) {
    this(server, server.create(name));
  }

  private PostgresSource(ScratchDatabases server, PostgresDatabase database) {
    super(database.name(), database.url(), ScratchDatabases.connect(database), TYPES);
    this.server = server;
    this.database = database;
  }

  @Override
  public List<Identity> identities() {
    return Stream.of(
            nCopies(14, Identity.DEFAULT),
            nCopies(7, Identity.FULL),
            nCopies(5, Identity.INDEX),
            nCopies(3, Identity.KEYLESS),
            nCopies(1, Identity.NOTHING))
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public Map<String, String> retypings() {
    return Map.ofEntries(
        entry("smallint", "integer"),
        entry("integer", "bigint"),
        entry("bigint", "numeric"),
        entry("real", "double precision"),
        entry("numeric(12,2)", "numeric(20,6)"),
        entry("varchar(20)", "text"),
        entry("uuid", "text"),
        entry("numeric(38,0)", "text"),
        entry("json", "jsonb"),
        entry("time(3)", "time"),
        entry("timestamp(3)", "timestamp"));
  }

  @Override
  public String quote(String name) {
    return '"' + name + '"';
  }

  @Override
  public String definition(Column column) {
    return quote(column.name())
        + " "
        + column.type().sql()
        // Compressed, a large value might fit in its row.
        + (column.large() ? " STORAGE EXTERNAL" : "")
        + (column.nullable() ? "" : " NOT NULL")
        + (column.defaultValue().isEmpty() ? "" : " DEFAULT " + column.defaultValue());
  }

  @Override
  public List<String> create(Table table) {
    String parent = quote(table.name());
    String partitioning =
        table.partitioned() ? " PARTITION BY HASH (" + names(table.key()) + ")" : "";
    List<String> statements = new ArrayList<>();
    statements.add("CREATE TABLE " + parent + " " + elements(table) + partitioning);
    statements.addAll(identify(table, table.name()));
    for (int n = 0; table.partitioned() && n < PARTITIONS; n++) {
      statements.add(
          "CREATE TABLE %s PARTITION OF %s FOR VALUES WITH (MODULUS %d, REMAINDER %d)"
              .formatted(quote(partition(table, n)), parent, PARTITIONS, n));
      statements.addAll(identify(table, partition(table, n)));
    }
    return statements;
  }

  public static String partition(Table table, int n) {
    return table.name() + "_" + n;
  }

  private List<String> identify(Table table, String relation) {
    String alter = "ALTER TABLE " + quote(relation) + " REPLICA IDENTITY ";
    String index = quote(relation + "_identity");
    return switch (table.identity()) {
      case DEFAULT -> List.of();
      case FULL, KEYLESS -> List.of(alter + "FULL");
      case NOTHING -> List.of(alter + "NOTHING");
      case INDEX ->
          List.of(
              "CREATE UNIQUE INDEX %s ON %s (%s)"
                  .formatted(index, quote(relation), names(table.key())),
              alter + "USING INDEX " + index);
    };
  }

  @Override
  public String retype(Column column) {
    return "ALTER COLUMN " + quote(column.name()) + " TYPE " + column.type().sql();
  }

  @Override
  public String asText(Column column) {
    return quote(column.name());
  }

  @Override
  public Map<String, String> connector(Path folder) {
    session()
        .execute(
            "CREATE PUBLICATION dbz_publication FOR ALL TABLES WITH (publish_via_partition_root)");
    return Map.of(
        "connector.class",
        "io.debezium.connector.postgresql.PostgresConnector",
        "database.hostname",
        database.host(),
        "database.port",
        String.valueOf(database.port()),
        "database.user",
        PostgresServer.USER,
        "database.dbname",
        name(),
        "plugin.name",
        "pgoutput",
        "slot.name",
        name(),
        "slot.retry.delay.ms",
        "500",
        "table.exclude.list",
        ".*_\\d");
  }

  @Override
  public void close() {
    session().close();
    server.drop(name());
  }
}
