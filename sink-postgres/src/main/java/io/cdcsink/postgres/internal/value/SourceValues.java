package io.cdcsink.postgres.internal.value;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads one source table's values for its target, and never guesses a type. A column says nothing
 * of the source's scale, unit or encoding, unless the user has declared the types to be the same.
 * Thread-safe.
 */
public final class SourceValues {
  /** The fields that only the positions of other databases have. */
  private static final List<String> FOREIGN_FIELDS =
      List.of("file", "gtid", "server_id", "commit_lsn", "scn", "commit_scn", "keyspace_name");

  private static final Schema DECIMAL = Schema.of(Map.of("value", ColumnType.of(Kind.DECIMAL)));

  private final TargetTable table;
  private final boolean sameTypes;

  /** A table has one connector, so its envelope is read once. */
  private volatile boolean fromPostgres;

  public SourceValues(TargetTable table, boolean sameTypes) {
    this.table = table;
    this.sameTypes = sameTypes;
  }

  /**
   * The text for {@code column} of {@code value}, which the row has under that name.
   *
   * @throws SetupException if the value is encoded and its type is unknown
   * @throws BadChangeException if the column cannot hold the value
   */
  public @Nullable String cell(
      Change change, Row row, String name, @Nullable Object value, Column column) {
    if (value == null) {
      return null;
    }
    if (!Encodings.isEncoded(column, row.schema(), name, value)) {
      return Cells.text(column, readPlain(column, value, row.schema().types().get(name)));
    }
    if (!sameTypes || objection(change, row, name, value, column) != null) {
      throw stop(change, row, name, column);
    }
    return Cells.text(column, table.types().read(column.name(), value));
  }

  /** JSON, and Debezium's structs for decimals and times, say themselves how to read them. */
  private @Nullable Object readPlain(Column column, Object value, @Nullable ColumnType stated) {
    if (stated != null && stated.isEncoded()) {
      return value;
    }
    if (column.kind() == Kind.JSON) {
      return column.isArray() && !(value instanceof List)
          ? value
          : table.types().read(column.name(), value);
    }
    if (!Encodings.anyItem(value, Map.class::isInstance)) {
      return value;
    }
    return switch (column.kind()) {
      case SMALLINT, INTEGER, BIGINT, REAL, DOUBLE ->
          column.isArray() ? value : DECIMAL.read("value", value);
      default -> table.types().read(column.name(), value);
    };
  }

  /** The reason why the column does not say how to decode the value, or null. */
  private @Nullable String objection(
      Change change, Row row, String name, @Nullable Object value, Column column) {
    if (row.schema().types().containsKey(name)) {
      return "the stream gives column %s the type %s"
          .formatted(name, row.schema().types().get(name));
    }
    if (!row.schema().isConnectWithoutSchema() || !isFromPostgres(change)) {
      return "the record is not from Debezium's PostgreSQL connector";
    }
    return Encodings.anyItem(value, item -> !Encodings.isDefaultForm(column, item))
        ? "column %s is not in the form that the connector's default modes give a %s"
            .formatted(name, column.spelling())
        : null;
  }

  private boolean isFromPostgres(Change change) {
    if (fromPostgres) {
      return true;
    }
    Object connector = sourceField(change, "connector");
    fromPostgres =
        connector != null
            ? "postgresql".equalsIgnoreCase(connector.toString())
            : FOREIGN_FIELDS.stream().allMatch(field -> sourceField(change, field) == null);
    return fromPostgres;
  }

  /** A flattened record has them beside its other fields, with a prefix or without. */
  private static @Nullable Object sourceField(Change change, String name) {
    Row envelope = change.metadata();
    return envelope.get("source") instanceof Map<?, ?> source
        ? source.get(name)
        : envelope.get(envelope.has(name) ? name : "source_" + name);
  }

  /** Names all of the row's columns that need a type, so that one edit mends the table. */
  private SetupException stop(Change change, Row row, String name, Column column) {
    Map<String, Column> untyped = new LinkedHashMap<>(Map.of(name, column));
    for (String other : row.columns()) {
      Column target = table.columnFor(other, row.columns());
      if (target != null && Encodings.isEncoded(target, row.schema(), other, row.get(other))) {
        untyped.put(other, target);
      }
    }
    Optional<String> objection =
        untyped.entrySet().stream()
            .map(
                entry ->
                    objection(
                        change, row, entry.getKey(), row.get(entry.getKey()), entry.getValue()))
            .filter(Objects::nonNull)
            .findFirst();
    if (sameTypes) {
      untyped
          .entrySet()
          .removeIf(
              e -> objection(change, row, e.getKey(), row.get(e.getKey()), e.getValue()) == null);
    }
    boolean mysql =
        sourceField(change, "file") != null
            || String.valueOf(sourceField(change, "connector")).matches("mysql|mariadb");
    return new TypeAdvice(change.table(), row, mysql).stop(table.name(), untyped, objection);
  }
}
