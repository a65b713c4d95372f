package io.cdcsink.database.internal.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Table;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.server.Log;
import io.cdcsink.database.internal.server.Relation;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.database.internal.server.Sql;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.database.StreamedTable;
import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.PostgresDefaultValueConverter;
import io.debezium.relational.Column;
import io.debezium.relational.CustomConverterRegistry;
import io.debezium.relational.RelationalDatabaseConnectorConfig;
import io.debezium.relational.TableId;
import io.debezium.relational.TableSchemaBuilder;
import io.debezium.relational.Tables;
import java.nio.charset.Charset;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, with its tables and values read as Debezium's snapshot reads them. */
final class PostgresServer implements Server {
  private static final String NAMED =
      " FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = ? AND relname = ?";

  private final PostgresAddress address;
  private final Connector connector;
  private final TypeRegistry types;
  private final PostgresConnection debezium;
  private final Sql sql;
  private final Publications publications;

  private PostgresServer(PostgresAddress address, Connector connector) {
    this.address = address;
    this.connector = connector;
    PostgresConnectorConfig config = config(connector.properties());
    // The registry's connection opens again by itself when it meets a new type.
    types = PostgresConnection.createTypeRegistry(config.getJdbcConfig());
    debezium = new PostgresConnection(config, types, "cdcsink");
    sql = new Sql(debezium::connection, Types.OTHER);
    publications = new Publications(sql, connector.properties().get("publication.name"));
  }

  static Server connect(PostgresAddress address, Connector connector) throws SQLException {
    var server = new PostgresServer(address, connector);
    boolean isPrimary = false;
    try {
      isPrimary = server.sql.texts("SELECT pg_is_in_recovery()").equals(List.of("f"));
    } finally {
      if (!isPrimary) {
        server.close();
      }
    }
    if (!isPrimary) {
      throw new SetupException(
          address
              + " is a standby, which cannot see the transactions that are open on its primary."
              + " Name the primary.");
    }
    return server;
  }

  @Override
  public PostgresConnectorConfig config(Map<String, String> properties) {
    var all = new Properties();
    all.put("topic.prefix", "cdcsink");
    all.put("plugin.name", "pgoutput");
    all.putAll(properties);
    all.keySet().removeIf(name -> name.toString().matches("(database|driver)\\..*"));
    address.login().forEach((name, value) -> all.put("database." + name, value));
    all.put("database.hostname", address.url().host());
    all.put("database.port", String.valueOf(address.url().port()));
    all.put("database.dbname", address.database());
    all.put("driver.connectTimeout", "5");
    all.put("driver.socketTimeout", "600");
    all.put("driver.maxResultBuffer", "48M");
    // Values would come in binary, from which the driver makes other text than the server's.
    all.put("driver.prepareThreshold", "0");
    return new PostgresConnectorConfig(Configuration.from(all));
  }

  @Override
  public TableSchemaBuilder converters(
      RelationalDatabaseConnectorConfig config, CustomConverterRegistry custom) {
    Charset charset = debezium.getDatabaseCharset();
    var values = PostgresValueConverter.of((PostgresConnectorConfig) config, charset, types);
    return Server.converters(
        config,
        values,
        new PostgresDefaultValueConverter(values, debezium.getTimestampUtils(), types),
        custom);
  }

  @Override
  public Map<String, List<String>> modes() {
    return Map.of(
        "time.precision.mode",
        List.of(
            "connect",
            "adaptive_time_microseconds",
            "microseconds",
            "nanoseconds",
            "isostring",
            "structured"),
        "interval.handling.mode",
        List.of("string"),
        "hstore.handling.mode",
        List.of("map"),
        "include.unknown.datatypes",
        List.of("true"));
  }

  @Override
  public Sql sql() {
    return sql;
  }

  @Override
  public Log log() {
    return new PostgresLog(sql);
  }

  @Override
  public List<Table> tables() throws SQLException {
    String all =
        """
        SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p') AND relpersistence = 'p'
          AND nspname NOT IN ('pg_catalog', 'information_schema')""";
    return sql.rows(all).stream()
        .map(row -> new Table("", address.database(), row.get(0), row.get(1)))
        .toList();
  }

  @Override
  public Predicate<Table> captured() throws SQLException {
    Set<List<String>> published = publications.tables();
    Tables.TableFilter filter =
        config(connector.properties()).getTableFilters().dataCollectionFilter();
    if (published == null) {
      // By default, changes come under the names of partitions.
      String leaves =
          "SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'r'";
      published = new HashSet<>(sql.rows(leaves));
    }
    Set<List<String>> logged = published;
    return table ->
        logged.contains(List.of(table.schema(), table.name())) && filter.isIncluded(id(table));
  }

  private static TableId id(Table table) {
    return new TableId(null, table.schema(), table.name());
  }

  @Override
  public Relation describe(Table table, StreamedTable streamed) throws SQLException {
    TableId id = id(table);
    String signature = signature(id);
    var found = new Tables();
    debezium.readSchema(found, null, null, id::equals, null, true);
    if (found.forTable(id) == null) {
      throw new SetupException("%s no longer has the table %s.".formatted(address, id));
    }
    var editor = found.forTable(id).edit();
    Publications.Filter filter = publications.filterOf(id);
    List<?> published = filter.columns();
    // With rows to go by, those decide: a snapshot has the columns that the log lacks.
    if (published != null && streamed.shown() == null) {
      List.copyOf(editor.columnNames()).stream()
          .filter(name -> !published.contains(name))
          .forEach(editor::removeColumn);
    }
    boolean partitioned =
        sql.texts("SELECT relkind" + NAMED, id.schema(), id.table()).contains("p");
    return new Relation(
        editor.create(),
        (partitioned ? "" : "ONLY ") + quote(id.schema()) + "." + quote(id.table()),
        // The driver takes two question marks for the operator that is one.
        filter.rows() == null ? null : filter.rows().replaceAll(" \\?([|&]?) ", " ??$1 "),
        signature);
  }

  @Override
  public String signature(TableId table) throws SQLException {
    String columns =
        "SELECT attname, atttypid, atttypmod FROM pg_attribute WHERE attnum > 0 AND attrelid = (SELECT c.oid%s) ORDER BY attnum";
    return sql.rows(columns.formatted(NAMED), table.schema(), table.table()).toString();
  }

  /**
   * A change to an old column's settings also renews the column's entry in the catalog, so the
   * values must be the same in every row too. A grant of columns does not cover xmin.
   */
  @Override
  public @Nullable String writtenSinceAdding(Relation relation, Set<String> columns)
      throws SQLException {
    TableId id = relation.table().id();
    List<?> published = publications.filterOf(id).columns();
    String oldestFirst =
        """
        SELECT attname, xmin FROM pg_attribute
        WHERE attrelid = (SELECT c.oid%s) AND has_table_privilege(attrelid, 'SELECT')
        ORDER BY age(xmin) DESC""";
    String written =
        sql.rows(oldestFirst.formatted(NAMED), id.schema(), id.table()).stream()
            .filter(column -> columns.contains(column.get(0)))
            .findFirst()
            .map(column -> "age(t.xmin) <= age('" + Long.parseLong(column.get(1)) + "'::xid)")
            .orElse(null);
    if (written == null || (published != null && !published.containsAll(columns))) {
      return null;
    }
    String values = columns.stream().map(this::quote).collect(joining(", ", "ROW(", ")::text"));
    String onlyDefaults =
        """
        SELECT EXISTS (SELECT FROM %1$s) AND NOT EXISTS (
          SELECT FROM %1$s t WHERE %2$s OR %3$s <> (SELECT %3$s FROM %1$s LIMIT 1))""";
    return sql.texts(onlyDefaults.formatted(relation.from(), written, values)).contains("t")
        ? written
        : null;
  }

  @Override
  public long estimatedRows(TableId table) throws SQLException {
    String leaves =
        """
        WITH RECURSIVE tables AS (SELECT c.oid%s
          UNION SELECT inhrelid FROM pg_inherits JOIN tables ON inhparent = tables.oid
            JOIN pg_class child ON child.oid = inhrelid AND relispartition)
        SELECT coalesce(sum(CASE WHEN reltuples > 0 THEN reltuples::bigint
          ELSE pg_stat_get_live_tuples(oid) END), -1)
        FROM pg_class JOIN tables USING (oid) WHERE relkind = 'r'""";
    return Long.parseLong(sql.texts(leaves.formatted(NAMED), table.schema(), table.table()).get(0));
  }

  @Override
  public void begin() throws SQLException {
    sql.connection().setAutoCommit(false);
    // A policy fails the read, and hides no row. The zone is the connector's, and shows in ranges.
    sql.execute(
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY; SET LOCAL row_security = off;"
            + " SET LOCAL lock_timeout = '30s'"
            + (connector.isEmbedded() ? "" : "; SET LOCAL TimeZone = 'UTC'"));
  }

  @Override
  public String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  @Override
  public String selection(Column column) {
    return quote(column.name());
  }

  @Override
  public @Nullable Object value(ResultSet row, int index, Column column) throws SQLException {
    return debezium.getColumnValue(row, index, column, null);
  }

  @Override
  public String cursorText(Column column) {
    return quote(column.name()) + "::text";
  }

  @Override
  public Object cursorParameter(Column column, String text) {
    return text;
  }

  @Override
  public Object keyParameter(Column column, String text) {
    return Server.isBinary(column) ? "\\x" + text : text;
  }

  @Override
  public String after(List<Column> order, List<Object> cursor, List<Object> parameters) {
    parameters.addAll(cursor);
    return "(%s) > (%s)"
        .formatted(
            order.stream().map(this::selection).collect(joining(", ")),
            String.join(", ", Collections.nCopies(order.size(), "?")));
  }

  @Override
  public boolean isFetchTooLarge(SQLException error) {
    return String.valueOf(error.getMessage()).contains("maxResultBuffer");
  }

  @Override
  public int fetchSize() {
    return 1024;
  }

  @Override
  public void close() {
    debezium.close();
  }
}
