package io.cdcsink.internal.envelope;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives Canal's strings the types that its {@code mysqlType} states. */
final class CanalColumns {
  private static final Pattern NUMBER =
      Pattern.compile("-?\\d{1,500}(\\.\\d{1,400})?([eE][-+]?\\d{1,3})?");

  private final String stated;
  private final Map<String, Kind> kinds = new HashMap<>();
  private final Schema schema;

  CanalColumns(JsonSlice mysqlTypes) {
    stated = mysqlTypes.text();
    Map<String, ColumnType> types = new LinkedHashMap<>();
    mysqlTypes
        .byName()
        .forEach(
            (column, type) -> {
              Kind kind = kindOf(type.text());
              if (kind != null) {
                kinds.put(column, kind);
                types.put(column, ColumnType.of(kind));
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
      default -> value;
    };
  }

  private static JsonSlice number(String column, String text) {
    if (!NUMBER.matcher(text).matches()) {
      throw new BadChangeException(
          "column " + column + " does not hold the number that mysqlType states");
    }
    return JsonSlice.parse(new BigDecimal(text).toString()); // without ZEROFILL's leading zeros
  }

  private static @Nullable Kind kindOf(String mysqlType) {
    return switch (mysqlType.toLowerCase(Locale.ROOT).split("[ (]", 2)[0]) {
      case "tinyint", "smallint", "mediumint", "int", "integer", "bigint", "year" -> Kind.BIGINT;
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
