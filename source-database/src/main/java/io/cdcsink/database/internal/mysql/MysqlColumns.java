package io.cdcsink.database.internal.mysql;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.source.database.StreamedTable;
import io.debezium.connector.binlog.jdbc.BinlogValueConverters;
import io.debezium.relational.Column;
import io.debezium.relational.ColumnEditor;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Describes columns as Debezium's parser of DDL does, and reads values as the log gives them. */
final class MysqlColumns {
  static final String SELECT =
      """
      SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE, CHARACTER_SET_NAME, COLUMN_DEFAULT,
        COLUMN_DEFAULT IS NULL, EXTRA
      FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?
      ORDER BY ORDINAL_POSITION""";

  private static final Pattern SIZE = Pattern.compile("^\\w+\\((\\d+)(?:,(\\d+))?\\)");
  private static final Pattern LABEL = Pattern.compile("'(?:[^']|'')*'");
  private static final Pattern ZERO_DATE = Pattern.compile("0000.*|....-00.*|....-..-00.*");

  private MysqlColumns() {}

  /** {@code row} is one of {@link #SELECT}. */
  static Column of(List<String> row, boolean isMariaDb, StreamedTable.@Nullable Shown shown) {
    String name = row.get(0);
    String spelled = row.get(2);
    String type = aliasIn(shown, name, row.get(1).toUpperCase(Locale.ROOT));
    boolean unsigned = !type.matches("ENUM|SET") && spelled.contains("unsigned");
    ColumnEditor column =
        Column.editor()
            .name(name)
            .type(unsigned ? type + " UNSIGNED" : type)
            .jdbcType(jdbcType(type))
            .optional(row.get(3).equals("YES"))
            .charsetName(row.get(4).isEmpty() ? "utf8mb4" : row.get(4));
    Matcher size = SIZE.matcher(spelled);
    if (size.find()) {
      column.length(Integer.parseInt(size.group(1)));
      Optional.ofNullable(size.group(2)).map(Integer::valueOf).ifPresent(column::scale);
    } else if (type.matches("ENUM|SET")) {
      column.enumValues(LABEL.matcher(spelled).results().map(label -> label.group()).toList());
    }
    String given = row.get(5);
    if (isMariaDb && LABEL.matcher(given).matches()) {
      column.defaultValueExpression(given.substring(1, given.length() - 1).replace("''", "'"));
    } else if (isMariaDb
        ? given.matches("-?[\\d.]+")
        : row.get(6).equals("0")
            && !row.get(7).contains("GENERATED")
            && !type.matches("BIT|.*BINARY")) {
      column.defaultValueExpression(given);
    }
    return column.create();
  }

  /** The catalog forgets that a column was declared BOOLEAN or JSON, and the connector may not. */
  private static String aliasIn(StreamedTable.@Nullable Shown shown, String name, String type) {
    for (Change sample : shown == null ? List.<Change>of() : shown.samples()) {
      ColumnType streamed = sample.row().schema().types().get(name);
      ColumnType.Kind kind = streamed == null ? null : streamed.kind();
      if (type.equals("TINYINT")
          && (kind == ColumnType.Kind.BOOLEAN || sample.row().get(name) instanceof Boolean)) {
        return "BOOLEAN";
      } else if (type.equals("LONGTEXT") && kind == ColumnType.Kind.JSON) {
        return "JSON";
      }
    }
    return type;
  }

  private static int jdbcType(String type) {
    return switch (type) {
      case "BOOLEAN" -> Types.BOOLEAN;
      case "TINYINT", "SMALLINT" -> Types.SMALLINT;
      case "MEDIUMINT", "INT", "YEAR" -> Types.INTEGER;
      case "BIGINT" -> Types.BIGINT;
      case "FLOAT" -> Types.FLOAT;
      case "DOUBLE" -> Types.DOUBLE;
      case "DECIMAL" -> Types.DECIMAL;
      case "BIT" -> Types.BIT;
      case "DATE" -> Types.DATE;
      case "TIME" -> Types.TIME;
      case "DATETIME" -> Types.TIMESTAMP;
      case "TIMESTAMP" -> Types.TIMESTAMP_WITH_TIMEZONE;
      case "BINARY" -> Types.BINARY;
      case "VARBINARY" -> Types.VARBINARY;
      case "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB" -> Types.BLOB;
      case "CHAR", "ENUM", "SET" -> Types.CHAR;
      case "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT" -> Types.VARCHAR;
      default -> Types.OTHER;
    };
  }

  static @Nullable Object value(ResultSet row, int index, Column column) throws SQLException {
    if (Server.isBinary(column) || (column.jdbcType() == Types.BIT && column.length() > 1)) {
      return row.getBytes(index);
    } else if (column.jdbcType() == Types.OTHER && !column.typeName().matches("JSON|UUID")) {
      return row.getBytes(index);
    }
    String text = row.getString(index);
    return text == null ? null : parse(text, column);
  }

  private static @Nullable Object parse(String text, Column column) {
    return switch (column.jdbcType()) {
      case Types.BOOLEAN, Types.BIT -> !text.equals("0");
      case Types.SMALLINT -> Integer.valueOf(text);
      case Types.INTEGER -> Long.valueOf(text);
      case Types.BIGINT, Types.DECIMAL -> new BigDecimal(text);
      case Types.FLOAT -> (float) Double.parseDouble(text);
      case Types.DOUBLE -> Double.valueOf(text);
      case Types.TIME -> BinlogValueConverters.stringToDuration(text);
      case Types.DATE, Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE -> time(text, column);
      case Types.OTHER -> column.typeName().equals("UUID") ? UUID.fromString(text) : compact(text);
      default -> text;
    };
  }

  /** The log has null for a date with a zero in it, and the epoch for such a timestamp. */
  private static @Nullable Object time(String text, Column column) {
    boolean zoned = column.jdbcType() == Types.TIMESTAMP_WITH_TIMEZONE;
    if (ZERO_DATE.matcher(text).matches()) {
      return zoned && !column.isOptional() ? Instant.EPOCH.atZone(ZoneOffset.UTC) : null;
    }
    LocalDate date = LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10));
    if (column.jdbcType() == Types.DATE) {
      return date;
    }
    int nanos = text.length() > 20 ? number(text + "00000000", 20, 29) : 0;
    LocalDateTime time =
        date.atTime(number(text, 11, 13), number(text, 14, 16), number(text, 17, 19), nanos);
    return zoned ? time.atZone(ZoneOffset.UTC) : time;
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }

  /** The log's JSON has none of the spaces that a SELECT puts between values. */
  private static String compact(String json) {
    var compact = new StringBuilder(json.length());
    boolean quoted = false;
    for (int i = 0; i < json.length(); i++) {
      char next = json.charAt(i);
      quoted ^= next == '"';
      if (quoted || next != ' ') {
        compact.append(next);
      }
      if (next == '\\') {
        compact.append(json.charAt(++i));
      }
    }
    return compact.toString();
  }
}
