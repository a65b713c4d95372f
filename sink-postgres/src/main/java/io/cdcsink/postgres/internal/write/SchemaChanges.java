package io.cdcsink.postgres.internal.write;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.SourceColumn;
import io.cdcsink.postgres.internal.row.Target;
import io.cdcsink.postgres.internal.state.OwnTables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Creates tables and adds columns where the user has asked for that, and else says what is missing.
 */
public record SchemaChanges(boolean addsColumns, boolean ignoresColumns, boolean createsTables) {

  Mono<Void> createTable(
      Session session, String target, List<Change> changes, @Nullable SourceColumn source) {
    return run(session, creation(target, changes, source));
  }

  /** The statement that creates the table, if the sink may and can. */
  String creation(String target, List<Change> changes, @Nullable SourceColumn source) {
    Change sample =
        changes.stream()
            .filter(change -> change.after() != null && !change.isPartial())
            .findFirst()
            .orElse(changes.get(0));
    if (!createsTables) {
      throw missingTable(target, sample.table());
    }
    Row key = sample.key().columns();
    Row row = Target.knownColumns(sample);
    if (key.columns().isEmpty() || !row.columns().containsAll(key.columns())) {
      throw new SetupException(
          "Cannot create table %s, since the rows of %s do not show which columns are the key. Create it yourself."
              .formatted(target, sample.table()));
    }
    List<String> keyColumns = new ArrayList<>(key.columns());
    List<String> definitions = new ArrayList<>();
    row.columns().forEach(column -> definitions.add(definition(target, column, row)));
    if (source != null) {
      keyColumns.add(source.name());
      definitions.add(Sql.quote(source.name()) + " text");
    }
    return "CREATE TABLE IF NOT EXISTS %s (%s, PRIMARY KEY (%s))"
        .formatted(
            target,
            String.join(", ", definitions),
            keyColumns.stream().map(Sql::quote).collect(joining(", ")));
  }

  public static SetupException missingTable(String target, Table source) {
    return new SetupException(
        ("Table %s, the target of %s, does not exist or is not on the search path. Create it, filter"
                + " the table out, or use createTables with a stream that has schemas.")
            .formatted(target, source));
  }

  /** A missing column is left for the first row to add, if the user has asked for that. */
  void requireTimeColumn(TargetTable table, String name) {
    Column column = table.columnFor(name, Set.of(name));
    if (column == null && !addsColumns) {
      throw new SetupException(
          "Table %1$s lacks the column that softDelete names. Run ALTER TABLE %1$s ADD %2$s timestamptz."
              .formatted(table.name(), Sql.quote(name)));
    }
    if (column != null && !holdsTimeOrNull(column)) {
      throw new SetupException(
          ("Column %s of %s is %s%s, which cannot hold the time of a soft delete. Make it a"
                  + " timestamptz that can be null.")
              .formatted(
                  name, table.name(), column.spelling(), column.required() ? " NOT NULL" : ""));
    }
  }

  private static boolean holdsTimeOrNull(Column column) {
    return (column.kind() == Kind.TIMESTAMPTZ || column.kind() == Kind.TIMESTAMP)
        && (column.size() < 0 || column.size() >= 3)
        && !column.isArray()
        && !column.required()
        && !column.generated();
  }

  /** Takes each column that the target lacks with a row that has it. */
  Mono<Void> addColumns(Session session, String target, Map<String, Row> columns) {
    return run(session, addition(target, columns));
  }

  /** The statement that adds the columns, if the sink may and can. */
  String addition(String target, Map<String, Row> columns) {
    if (!addsColumns) {
      throw new SetupException(
          "Table %s lacks the columns %s. Add them, drop them in a mapping, or set newColumns to add or ignore."
              .formatted(target, columns.keySet()));
    }
    return columns.entrySet().stream()
        .map(
            column ->
                "ADD COLUMN IF NOT EXISTS "
                    + definition(target, column.getKey(), column.getValue()))
        .collect(joining(", ", "ALTER TABLE " + target + " ", ""));
  }

  /** The wait for the table is short, since its readers queue up behind us. */
  private static Mono<Void> run(Session session, String ddl) {
    return session
        .transaction(OwnTables.DDL_LOCK + Session.SHORT_WAITS, () -> session.execute(ddl))
        .onErrorMap(SqlFailures::classify)
        .onErrorMap(
            RetryLaterException.class,
            e -> new UnavailableException("A table cannot be altered yet: " + e.getMessage()))
        .onErrorMap(
            BadChangeException.class,
            e -> new SetupException("PostgreSQL refused a schema change: " + e.detail() + "."));
  }

  private static String definition(String target, String column, Row row) {
    ColumnType type = row.schema().types().get(column);
    if (type == null && row.get(column) instanceof Map) {
      type = ColumnType.of(Kind.JSON);
    }
    if (type == null) {
      throw new SetupException(
          ("Cannot create column %s of %s, since the stream does not give its type. Create it"
                  + " yourself, declare its type, or turn on the stream's schemas.")
              .formatted(column, target));
    }
    return Sql.quote(column) + " " + spelling(type) + (type.isArray() ? "[]" : "");
  }

  /**
   * The widest SQL type of this kind, so that values still fit after the source has widened the
   * column.
   */
  private static String spelling(ColumnType type) {
    return switch (type.kind()) {
      case SMALLINT, INTEGER -> "bigint";
      case REAL -> "double precision";
      case JSON -> "jsonb";
      default -> ColumnType.of(type.kind()).toString();
    };
  }
}
