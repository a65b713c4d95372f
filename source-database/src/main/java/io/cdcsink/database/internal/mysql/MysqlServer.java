package io.cdcsink.database.internal.mysql;

import io.cdcsink.change.Table;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.server.Log;
import io.cdcsink.database.internal.server.Relation;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.database.internal.server.Sql;
import io.cdcsink.source.database.StreamedTable;
import io.debezium.config.Configuration;
import io.debezium.connector.mariadb.MariaDbConnectorConfig;
import io.debezium.connector.mariadb.jdbc.MariaDbDefaultValueConverter;
import io.debezium.connector.mariadb.jdbc.MariaDbValueConverters;
import io.debezium.relational.Column;
import io.debezium.relational.CustomConverterRegistry;
import io.debezium.relational.RelationalDatabaseConnectorConfig;
import io.debezium.relational.TableEditor;
import io.debezium.relational.TableId;
import io.debezium.relational.TableSchemaBuilder;
import io.debezium.relational.Tables;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** MySQL or MariaDB. Debezium's connectors for the two share their converters. */
final class MysqlServer implements Server {
  private static final String NAMED = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";

  private final Connector connector;
  private final Sql sql;
  private final Binlog log;

  MysqlServer(MysqlUrl address, Connector connector) throws SQLException {
    this.connector = connector;
    sql = new Sql(address::open, Types.VARCHAR);
    log = new Binlog(sql, address.host().equals(connector.properties().get("database.hostname")));
  }

  @Override
  public MariaDbConnectorConfig config(Map<String, String> properties) {
    var all = new Properties();
    all.put("topic.prefix", "cdcsink");
    all.putAll(properties);
    all.keySet()
        .removeIf(name -> name.toString().matches("database\\.(?!(in|ex)clude).*|snapshot\\..*"));
    return new MariaDbConnectorConfig(Configuration.from(all));
  }

  @Override
  public TableSchemaBuilder converters(
      RelationalDatabaseConnectorConfig config, CustomConverterRegistry custom) {
    var own = (MariaDbConnectorConfig) config;
    var values =
        new MariaDbValueConverters(
            own.getDecimalMode(),
            own.getTemporalPrecisionMode(),
            own.getBigIntUnsignedHandlingMode().asBigIntUnsignedMode(),
            own.binaryHandlingMode(),
            own.isTimeAdjustedEnabled() ? MariaDbValueConverters::adjustTemporal : time -> time,
            own.getEventConvertingFailureHandlingMode(),
            own.getServiceRegistry());
    return Server.converters(config, values, new MariaDbDefaultValueConverter(values), custom);
  }

  @Override
  public Map<String, List<String>> modes() {
    return Map.of(
        "time.precision.mode",
        List.of("connect", "microseconds", "nanoseconds", "isostring"),
        "bigint.unsigned.handling.mode",
        List.of("precise"));
  }

  @Override
  public Sql sql() {
    return sql;
  }

  @Override
  public Log log() {
    return log;
  }

  @Override
  public List<Table> tables() throws SQLException {
    String all =
        """
        SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE'
          AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'performance_schema', 'information_schema')""";
    return sql.rows(all).stream().map(row -> new Table("", row.get(0), "", row.get(1))).toList();
  }

  @Override
  public Predicate<Table> captured() {
    Tables.TableFilter filter =
        config(connector.properties()).getTableFilters().dataCollectionFilter();
    return table -> filter.isIncluded(new TableId(table.database(), null, table.name()));
  }

  @Override
  public Relation describe(Table table, StreamedTable streamed) throws SQLException {
    TableEditor editor =
        io.debezium.relational.Table.editor()
            .tableId(new TableId(table.database(), null, table.name()));
    List<List<String>> columns = sql.rows(MysqlColumns.SELECT, table.database(), table.name());
    columns.forEach(
        row -> editor.addColumn(MysqlColumns.of(row, log.isMariaDb(), streamed.shown())));
    // Like the connector, this takes the first unique index for a missing primary key.
    String unique =
        "SELECT INDEX_NAME, COLUMN_NAME, SEQ_IN_INDEX FROM information_schema.STATISTICS"
            + NAMED
            + " AND NON_UNIQUE = 0";
    List<List<String>> parts = sql.rows(unique, table.database(), table.name());
    List<String> key =
        parts.stream()
            .filter(part -> part.get(0).equals(parts.get(0).get(0)))
            .sorted(Comparator.comparing(part -> Integer.valueOf(part.get(2))))
            .map(part -> part.get(1))
            .toList();
    editor.setPrimaryKeyNames(editor.columnNames().containsAll(key) ? key : List.of());
    return new Relation(
        editor.create(),
        quote(table.database()) + "." + quote(table.name()),
        null,
        columns.toString());
  }

  @Override
  public String signature(TableId table) throws SQLException {
    return sql.rows(MysqlColumns.SELECT, table.catalog(), table.table()).toString();
  }

  @Override
  public long estimatedRows(TableId table) throws SQLException {
    String rows = "SELECT COALESCE(MAX(TABLE_ROWS), -1) FROM information_schema.TABLES" + NAMED;
    return Long.parseLong(sql.texts(rows, table.catalog(), table.table()).get(0));
  }

  /** Under SERIALIZABLE a plain SELECT would lock its rows. */
  @Override
  public void begin() throws SQLException {
    sql.connection().setAutoCommit(false);
    sql.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY");
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public String selection(Column column) {
    String name = quote(column.name());
    return switch (column.jdbcType()) {
      case Types.FLOAT -> name + " + 0e0"; // a float's own text has only six digits
      case Types.BIT -> column.length() > 1 ? name : name + " + 0";
      // The driver would make dates of years, and its own text of times.
      case Types.INTEGER -> name + " + 0";
      case Types.DATE, Types.TIME, Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE ->
          "CAST(" + name + " AS CHAR)";
      default -> name;
    };
  }

  @Override
  public @Nullable Object value(ResultSet row, int index, Column column) throws SQLException {
    return MysqlColumns.value(row, index, column);
  }

  @Override
  public String cursorText(Column column) {
    String name = quote(column.name());
    return Server.isBinary(column)
        ? "HEX(" + name + ")"
        : isOrderedByNumber(column) ? name + " + 0" : selection(column);
  }

  private static boolean isOrderedByNumber(Column column) {
    return column.typeName().matches("ENUM|SET|BIT");
  }

  @Override
  public Object cursorParameter(Column column, String text) {
    return isOrderedByNumber(column) ? new BigDecimal(text) : keyParameter(column, text);
  }

  /** Numbers go as numbers, since the server may compare text with a column as two doubles. */
  @Override
  public Object keyParameter(Column column, String text) {
    if (Server.isBinary(column)) {
      return HexFormat.of().parseHex(text);
    }
    return switch (column.jdbcType()) {
      case Types.BOOLEAN, Types.BIT ->
          text.matches("true|false") ? Boolean.valueOf(text) : new BigInteger(text, 2);
      case Types.BIGINT ->
          column.typeName().contains("UNSIGNED") && text.startsWith("-")
              ? new BigDecimal(Long.toUnsignedString(Long.parseLong(text)))
              : new BigDecimal(text);
      case Types.SMALLINT, Types.INTEGER, Types.DECIMAL -> new BigDecimal(text);
      case Types.FLOAT -> (double) Float.parseFloat(text);
      case Types.DATE, Types.TIME, Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE ->
          text.replace('T', ' ').replace("Z", "");
      default -> text;
    };
  }

  /** MariaDB would use no index for a comparison of two rows. */
  @Override
  public String after(List<Column> order, List<Object> cursor, List<Object> parameters) {
    var any = new StringJoiner(" OR ", "(", ")");
    var equal = new StringBuilder();
    for (int i = 0; i < order.size(); i++) {
      String name = quote(order.get(i).name());
      any.add("(" + equal + name + " > ?)");
      parameters.addAll(cursor.subList(0, i + 1));
      equal.append(name).append(" = ? AND ");
    }
    return any.toString();
  }

  /** The rows are on their way already, so a small fetch costs no round trip. */
  @Override
  public int fetchSize() {
    return 4;
  }

  @Override
  public void close() {
    sql.close();
  }
}
