package io.cdcsink.internal.decode.envelope;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives Canal's strings the types that its {@code mysqlType} states. */
final class CanalColumns {
  private static final Pattern NUMBER =
      Pattern.compile("-?\\d{1,500}(\\.\\d{1,400})?([eE][-+]?\\d{1,3})?");

  private static final Pattern DIGITS = Pattern.compile("\\( *(\\d{1,2}) *(?:, *(\\d{1,2}) *)?\\)");

  private final String stated;
  private final Map<String, MysqlLabels> labels = new HashMap<>();
  private final Map<String, Kind> kinds = new HashMap<>();
  private final Schema schema;

  CanalColumns(JsonSlice mysqlTypes) {
    stated = mysqlTypes.text();
    Map<String, ColumnType> types = new LinkedHashMap<>();
    mysqlTypes
        .byName()
        .forEach(
            (column, type) -> {
              String name = type.text().toLowerCase(Locale.ROOT).split("[ (]", 2)[0];
              if (name.equals("enum") || name.equals("set")) {
                labels.put(column, MysqlLabels.of(name.equals("set"), type.text()));
              }
              ColumnType known = typeOf(name, type.text().toLowerCase(Locale.ROOT));
              if (known != null) {
                kinds.put(column, known.kind());
                types.put(column, known);
              }
            });
    schema = Schema.of(types);
  }

  /** These columns if the types are the same, as they nearly always are. */
  CanalColumns orFor(JsonSlice mysqlTypes) {
    return stated.equals(mysqlTypes.text()) ? this : new CanalColumns(mysqlTypes);
  }

  JsonRow row(JsonSlice strings) {
    if (!strings.isObject()) {
      throw new BadChangeException("a row in data or old is not a JSON object");
    }
    Map<String, JsonSlice> values = strings.byName();
    values.replaceAll(this::typed);
    return new JsonRow(JsonSlice.object(values), schema);
  }

  private JsonSlice typed(String column, JsonSlice value) {
    Kind kind = kinds.get(column);
    if (kind == null || !value.isString()) {
      return value;
    }
    return switch (kind) {
      case BIGINT, DOUBLE, DECIMAL -> number(column, value.text());
      // Canal writes each byte as the character of that number.
      case BYTES ->
          JsonSlice.ofText(Base64.getEncoder().encodeToString(value.text().getBytes(ISO_8859_1)));
      case TEXT -> spelled(column, value);
      default -> value;
    };
  }

  private JsonSlice spelled(String column, JsonSlice value) {
    MysqlLabels known = labels.get(column);
    return known == null ? value : JsonSlice.ofText(known.spell(column, value.text()));
  }

  private static JsonSlice number(String column, String text) {
    if (!NUMBER.matcher(text).matches()) {
      throw new BadChangeException(
          "column " + column + " does not hold the number that mysqlType states");
    }
    return JsonSlice.parse(new BigDecimal(text).toString()); // without ZEROFILL's leading zeros
  }

  private static @Nullable ColumnType typeOf(String name, String type) {
    if (type.startsWith("bit(64)") || (name.equals("bigint") && type.contains("unsigned"))) {
      return ColumnType.of(Kind.DECIMAL, 20, 0);
    }
    Kind kind = kindOf(name);
    Matcher digits = DIGITS.matcher(type);
    if (kind == Kind.DECIMAL && digits.find()) {
      return ColumnType.of(
          kind,
          Integer.parseInt(digits.group(1)),
          Integer.parseInt(requireNonNullElse(digits.group(2), "0")));
    }
    return kind == null ? null : ColumnType.of(kind);
  }

  private static @Nullable Kind kindOf(String name) {
    return switch (name) {
      case "tinyint", "smallint", "mediumint", "int", "integer", "bigint", "year", "bit" ->
          Kind.BIGINT;
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set" ->
          Kind.TEXT;
      case "float", "double", "real" -> Kind.DOUBLE;
      case "decimal", "numeric" -> Kind.DECIMAL;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Kind.BYTES;
      case "json" -> Kind.JSON;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "datetime", "timestamp" -> Kind.TIMESTAMP;
      default -> null;
    };
  }
}
