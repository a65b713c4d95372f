package io.cdcsink.database.internal.table;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.server.Relation;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.database.internal.server.Stamp;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.database.StreamedTable;
import io.debezium.config.CommonConnectorConfig;
import io.debezium.config.Configuration;
import io.debezium.converters.custom.CustomConverterServiceProvider;
import io.debezium.relational.Column;
import io.debezium.relational.RelationalDatabaseConnectorConfig;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.TableSchema;
import io.debezium.relational.mapping.ColumnMappers;
import java.sql.Types;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The columns, key and encodings that a connector with some properties gives one table's rows. */
final class RowForm {
  private static final Set<Integer> TEXT =
      Set.of(
          Types.CHAR,
          Types.VARCHAR,
          Types.LONGVARCHAR,
          Types.CLOB,
          Types.NCHAR,
          Types.NVARCHAR,
          Types.LONGNVARCHAR,
          Types.NCLOB);

  private final Server server;
  private final Connector connector;
  private final StreamedTable streamed;
  private final Map<String, String> properties;
  private final Table table;
  private final Map<String, Column> byField = new LinkedHashMap<>();
  private final Set<String> unseen = new TreeSet<>();
  private final ColumnMappers masks;
  private final TableSchema schema;
  private final List<String> keyFields;
  private final List<Column> columns;

  /** {@code readsUnseen} adds the columns that the stream has not shown. */
  RowForm(
      Server server,
      Connector connector,
      Relation relation,
      StreamedTable streamed,
      Map<String, String> properties,
      boolean readsUnseen) {
    this.server = server;
    this.connector = connector;
    this.streamed = streamed;
    this.properties = properties;
    table = relation.table();
    RelationalDatabaseConnectorConfig config = server.config(properties);
    table.columns().forEach(c -> byField.put(config.getFieldNamer().fieldNameFor(c), c));
    Set<String> carried = carriedColumns(config, readsUnseen);
    List<Column> recordKey = recordKey(config);
    connector.noteKey(table.id(), table.primaryKeyColumnNames());
    masks = ColumnMappers.create(config);
    var custom =
        new CustomConverterServiceProvider()
            .createService(Configuration.from(properties), config.getServiceRegistry());
    schema =
        server
            .converters(config, custom)
            .create(
                config.getTopicNamingStrategy(CommonConnectorConfig.TOPIC_NAMING_STRATEGY),
                table,
                (database, namespace, name, column) -> carried.contains(column),
                masks,
                any -> recordKey);
    keyFields =
        streamed.declaredKey().isEmpty() ? names(schema.keySchema()) : streamed.declaredKey();
    if (keyFields.isEmpty() || keyFields.stream().anyMatch(name -> field(name) == null)) {
      throw new SetupException(
          "%s has no key among its columns. Declare one: key, under tables in YAML."
              .formatted(streamed.table()));
    }
    columns =
        Stream.of(schema.keySchema(), schema.valueSchema())
            .flatMap(struct -> names(struct).stream())
            .distinct()
            .map(this::column)
            .toList();
  }

  private Set<String> carriedColumns(
      RelationalDatabaseConnectorConfig config, boolean readsUnseen) {
    StreamedTable.Shown shown = streamed.shown();
    TableId id = table.id();
    Set<String> carried = new HashSet<>();
    byField.forEach(
        (field, column) -> {
          if (config
              .getColumnFilter()
              .matches(id.catalog(), id.schema(), id.table(), column.name())) {
            (shown == null || readsUnseen || shown.columns().contains(field) ? carried : unseen)
                .add(column.name());
          }
        });
    return carried;
  }

  private List<Column> recordKey(RelationalDatabaseConnectorConfig config) {
    StreamedTable.Shown shown = streamed.shown();
    Set<String> fields =
        shown == null || shown.samples().isEmpty()
            ? Set.of()
            : shown.samples().get(0).key().columns().columns();
    return !fields.isEmpty() && byField.keySet().containsAll(fields)
        ? fields.stream().map(this::column).toList()
        : new io.debezium.relational.Key.Builder(table)
            .customKeyMapper(config.getKeyMapper())
            .build()
            .keyColumns();
  }

  private static List<String> names(@Nullable Schema struct) {
    return struct == null ? List.of() : struct.fields().stream().map(Field::name).toList();
  }

  private @Nullable Field field(String name) {
    Field inKey = schema.keySchema() == null ? null : schema.keySchema().field(name);
    return inKey != null ? inKey : schema.valueSchema().field(name);
  }

  Column column(String field) {
    return requireNonNull(byField.get(field));
  }

  /** The names of its rows' columns. */
  List<String> fields() {
    return names(schema.valueSchema());
  }

  boolean masks(String field) {
    return masks.mapperFor(table.id(), column(field)) != null;
  }

  /** Whether the connector could mask the column. */
  boolean isText(String field) {
    return requireNonNull(field(field)).schema().type() == Schema.Type.STRING
        && TEXT.contains(column(field).jdbcType());
  }

  /** Whether it has a decimal whose form neither a property nor a declared type settles. */
  boolean assumesDecimalMode() {
    return !hasAllProperties()
        && !properties.containsKey("decimal.handling.mode")
        && fields().stream()
            .filter(field -> !streamed.declaredTypes().types().containsKey(field))
            .map(field -> column(field).jdbcType())
            .anyMatch(type -> type == Types.NUMERIC || type == Types.DECIMAL);
  }

  boolean hasDeclaredKey() {
    return !streamed.declaredKey().isEmpty();
  }

  boolean hasAllProperties() {
    return connector.origin() != null;
  }

  /** Those to select. */
  List<Column> columns() {
    return columns;
  }

  /** The length of the array that Debezium's converters take a row in. */
  int width() {
    return table.columns().stream().mapToInt(Column::position).max().orElse(0);
  }

  Set<String> unseenColumns() {
    return unseen;
  }

  /** The columns by which the pipeline tells rows apart. */
  List<Column> key() {
    return keyFields.stream().map(this::column).toList();
  }

  /** The key of a change to which no declaration has been applied; none if it lacks a column. */
  Key keyOf(Change change) {
    Row recordKey = change.key().columns();
    Row row = recordKey.columns().containsAll(keyFields) ? recordKey : change.row();
    return keyFields.stream().anyMatch(name -> row.get(name) == null)
        ? Key.none()
        : Key.of(row.select(keyFields));
  }

  List<Object> parametersOf(Key key) {
    List<String> texts = KeyTexts.split(key, keyFields);
    List<Object> parameters = new ArrayList<>();
    try {
      for (int i = 0; i < texts.size(); i++) {
        String name = keyFields.get(i);
        parameters.add(server.keyParameter(column(name), spelledOut(key, name, texts.get(i))));
      }
    } catch (IllegalArgumentException
        | ArithmeticException
        | DateTimeException
        | BadChangeException e) {
      throw new UnreadableKey();
    }
    return parameters;
  }

  private String spelledOut(Key key, String name, String text) {
    Object value = key.columns().get(name);
    boolean declared = streamed.declaredTypes().types().containsKey(name);
    if (Server.isBinary(column(name))) {
      boolean decoded = value == null ? declared : value instanceof byte[];
      return KeyTexts.hex(text, decoded ? "" : properties.getOrDefault("binary.handling.mode", ""));
    }
    boolean decoded =
        value == null
            ? declared || Converter.of("key", properties).spellsOutDecimals()
            : value instanceof Number;
    return KeyTexts.spelledOut(text, requireNonNull(field(name)).schema(), decoded);
  }

  RowWriter writer(Stamp stamp) {
    return new RowWriter(schema, streamed.table(), stamp, connector, properties);
  }
}
