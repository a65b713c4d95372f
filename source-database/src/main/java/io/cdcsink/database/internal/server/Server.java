package io.cdcsink.database.internal.server;

import io.cdcsink.change.Table;
import io.cdcsink.source.database.StreamedTable;
import io.debezium.config.CommonConnectorConfig.EventConvertingFailureHandlingMode;
import io.debezium.relational.Column;
import io.debezium.relational.CustomConverterRegistry;
import io.debezium.relational.DefaultValueConverter;
import io.debezium.relational.RelationalDatabaseConnectorConfig;
import io.debezium.relational.TableId;
import io.debezium.relational.TableSchemaBuilder;
import io.debezium.relational.ValueConverterProvider;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One connection to one kind of database. It connects again after a failure. Every method blocks.
 */
public interface Server extends AutoCloseable {
  Sql sql();

  Log log();

  /** Those that the user can see, with no origin. */
  List<Table> tables() throws SQLException;

  /** Whether the connector's properties let the table through. */
  Predicate<Table> captured() throws SQLException;

  Relation describe(Table table, StreamedTable streamed) throws SQLException;

  String signature(TableId table) throws SQLException;

  /**
   * If these columns were added after the table's last write, and so hold only their defaults: SQL
   * for whether a row of {@code t} has been written since. Null if not, or if the server cannot
   * tell.
   */
  default @Nullable String writtenSinceAdding(Relation relation, Set<String> columns)
      throws SQLException {
    return null;
  }

  long estimatedRows(TableId table) throws SQLException;

  RelationalDatabaseConnectorConfig config(Map<String, String> properties);

  /** Debezium's own converters, as a connector with this configuration has them. */
  TableSchemaBuilder converters(
      RelationalDatabaseConnectorConfig config, CustomConverterRegistry custom);

  /** The values, other than the default, of each property that changes how values are written. */
  Map<String, List<String>> modes();

  /** Starts a transaction that sees all that has been committed. */
  void begin() throws SQLException;

  String quote(String name);

  /** The expression to select for {@link #value}. */
  String selection(Column column);

  /** The value that the column's converter expects. */
  @Nullable Object value(ResultSet row, int index, Column column) throws SQLException;

  /** An expression for text that {@link #cursorParameter} reads back with nothing lost. */
  String cursorText(Column column);

  Object cursorParameter(Column column, String text);

  /** {@code text} is ISO-8601 for a time, and hexadecimal digits for bytes. */
  Object keyParameter(Column column, String text);

  /** A condition for the rows after a cursor, which adds its own parameters to the list. */
  String after(List<Column> order, List<Object> cursor, List<Object> parameters);

  /** Whether the error says only that the rows of one fetch took too much memory. */
  default boolean isFetchTooLarge(SQLException error) {
    return false;
  }

  int fetchSize();

  static TableSchemaBuilder converters(
      RelationalDatabaseConnectorConfig config,
      ValueConverterProvider values,
      DefaultValueConverter defaults,
      CustomConverterRegistry custom) {
    return new TableSchemaBuilder(
        values,
        defaults,
        config.schemaNameAdjuster(),
        custom,
        config.getSourceInfoStructMaker().schema(),
        config.getFieldNamer(),
        false,
        // A value that cannot be converted must not pass for null.
        EventConvertingFailureHandlingMode.FAIL);
  }

  static boolean isBinary(Column column) {
    return switch (column.jdbcType()) {
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> true;
      default -> false;
    };
  }

  @Override
  void close();
}
