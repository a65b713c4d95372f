package io.cdcsink.postgres.internal.write;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.OwnSchema;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.Router;
import io.cdcsink.postgres.internal.row.RowWrite;
import io.cdcsink.postgres.internal.row.Target;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Takes changes as far as a write would, and asks the server only to read their values. */
public record TargetsCheck(Database database, Router router, SchemaChanges schemaChanges) {
  /** By the size of the numbers that they hold. */
  private static final List<Kind> WHOLE = List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT);

  /** The message names no table, so that a schema's tables make one finding. */
  private static final String MAY_NOT_CREATE =
      """
      SELECT CASE
          WHEN name IS NULL
            THEN 'No table can be created, since the user may use no schema in its search_path. Grant it USAGE and CREATE on one.'
          WHEN oid IS NULL
            THEN format('Schema %I does not exist. Have the database''s owner run: CREATE SCHEMA %1$I AUTHORIZATION %I', name, current_user)
          ELSE format('The user may not create tables in schema %I. Have its owner run: GRANT USAGE, CREATE ON SCHEMA %1$I TO %I', name, current_user)
        END AS problem
      FROM (SELECT CASE WHEN cardinality(parts) = 2 THEN parts[1] ELSE current_schema() END AS name
            FROM parse_ident($1::text) parts) wanted
        LEFT JOIN pg_namespace ON nspname = name
      WHERE oid IS NULL OR NOT has_schema_privilege(oid, 'CREATE')
      """;

  private static final String NEED_A_VALUE =
      """
      SELECT attname::text AS name FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0
        AND attnotnull AND NOT atthasdef AND attidentity = '' AND NOT attisdropped
      """;

  private static final String FOREIGN_KEYS =
      """
      SELECT string_agg(format('DROP CONSTRAINT %I', conname), ', ' ORDER BY conname) AS drops
      FROM pg_constraint WHERE conrelid = $1::text::regclass AND contype = 'f' AND conparentid = 0
      GROUP BY conrelid
      """;

  /** A truncate stands for a table that has no row to try. */
  public Flux<Finding> run(List<Change> samples) {
    return Flux.fromIterable(
            samples.stream()
                .collect(groupingBy(Change::table, LinkedHashMap::new, toList()))
                .values())
        .concatMap(changes -> Finding.orRefusal(Flux.defer(() -> ofTable(changes))));
  }

  private Flux<Finding> ofTable(List<Change> changes) {
    Change first = changes.get(0);
    if (first.operation() == Operation.TRUNCATE) {
      String name = router.names().only(first.table());
      return database
          .use(session -> router.catalog().find(session, name).hasElement())
          .flatMapMany(exists -> exists ? Flux.empty() : missing(name, first.table(), List.of()));
    }
    return Flux.fromIterable(router.group(changes).entrySet())
        .concatMap(
            routed ->
                database
                    .use(session -> router.lookUp(session, routed.getKey()))
                    .map(target -> ofTarget(target, routed.getValue()))
                    .defaultIfEmpty(
                        Flux.defer(
                            () ->
                                missing(routed.getKey().table(), first.table(), routed.getValue())))
                    .flatMapMany(findings -> findings));
  }

  private Flux<Finding> missing(String name, Table source, List<Change> changes) {
    if (!schemaChanges.createsTables()) {
      throw SchemaChanges.missingTable(name, source);
    } else if (changes.stream().anyMatch(change -> change.after() != null)) {
      var unused = schemaChanges.creation(name, changes, router.sharing().sourceColumnOf(source));
    }
    return database
        .use(session -> session.query(MAY_NOT_CREATE, row -> Sql.text(row, "problem"), name))
        .flatMapIterable(problems -> problems)
        .map(Finding::problem);
  }

  private Flux<Finding> ofTarget(Target target, List<Change> changes) {
    TargetTable table = target.table();
    List<Finding> findings = new ArrayList<>();
    List<RowWrite> writes = new ArrayList<>();
    Map<String, Row> unknown = new LinkedHashMap<>();
    for (Change change : changes) {
      try {
        // A decoded row gives each cell as text, where a sliced one would keep bytes.
        RowWrite write =
            target.encode(change.mapColumns(row -> row.select(List.copyOf(row.columns()))));
        write.unknownColumns().forEach(column -> unknown.putIfAbsent(column, change.row()));
        if (!write.deletes()) {
          writes.add(write);
          findings.addAll(narrowColumns(table, change.row()));
        }
      } catch (SetupException e) {
        findings.add(Finding.problem(String.valueOf(e.getMessage())));
      } catch (BadChangeException e) {
        findings.add(
            Finding.problem(
                "A row would not fit table %s: %s".formatted(table.name(), e.getMessage())));
      }
    }
    if (!unknown.isEmpty() && !schemaChanges.ignoresColumns()) {
      Finding.attempt(
          findings::add,
          () -> {
            var unused = schemaChanges.addition(table.name(), unknown);
          });
    }
    return Flux.fromIterable(findings)
        .concatWith(
            Finding.ifRefused(
                database.use(session -> OwnSchema.requirePermissions(session, table.name()))))
        .concatWith(
            Flux.fromIterable(table.columns()).concatMap(column -> ofValues(table, column, writes)))
        .concatWith(lackingValues(table, writes))
        .concatWith(foreignKeys(table));
  }

  /** A snapshot sends one table after another, so retries may run out before the parents come. */
  private Flux<Finding> foreignKeys(TargetTable table) {
    return database
        .use(session -> session.query(FOREIGN_KEYS, row -> Sql.text(row, "drops"), table.name()))
        .flatMapIterable(drops -> drops)
        .map(
            drops ->
                Finding.advice(
                    "Table %s has foreign keys. Rows that come before their parents, as in a snapshot, hold up the pipeline and can become dead letters. Run: ALTER TABLE %1$s %s"
                        .formatted(table.name(), drops)));
  }

  /** The server's own message would quote the value. */
  private Mono<Finding> ofValues(TargetTable table, Column column, List<RowWrite> writes) {
    String[] texts =
        writes.stream()
            .map(write -> write.textOf(column))
            .filter(Objects::nonNull)
            .toArray(String[]::new);
    String read =
        "SELECT count(v%s%s) FROM unnest($1::text[]) v"
            .formatted(column.cast(), column.exactCast());
    return texts.length == 0 || column.generated()
        ? Mono.empty()
        : database
            .use(session -> session.execute(read, (Object) texts).then(Mono.<Finding>empty()))
            .onErrorReturn(
                BadChangeException.class,
                Finding.problem(
                    "Column %s of %s is %s, which cannot hold the source's values. Change its type, or convert them in a mapping."
                        .formatted(column.name(), table.name(), column.spelling())));
  }

  private Flux<Finding> lackingValues(TargetTable table, List<RowWrite> writes) {
    List<RowWrite> whole = writes.stream().filter(write -> !write.change().isPartial()).toList();
    return database
        .use(session -> session.query(NEED_A_VALUE, row -> Sql.text(row, "name"), table.name()))
        .flatMapIterable(table::named)
        .filter(column -> whole.stream().anyMatch(write -> write.textOf(column) == null))
        .map(
            column ->
                Finding.problem(
                    "Column %s of %s is NOT NULL with no default, and some rows have no value for it. Run: ALTER TABLE %2$s ALTER %s DROP NOT NULL"
                        .formatted(column.name(), table.name(), column.quoted())));
  }

  private static List<Finding> narrowColumns(TargetTable table, Row row) {
    List<Finding> findings = new ArrayList<>();
    row.schema()
        .types()
        .forEach(
            (name, type) -> {
              Column column = row.has(name) ? table.columnFor(name, row.columns()) : null;
              if (column != null && column.type() != null && isNarrower(column.type(), type)) {
                findings.add(
                    Finding.advice(
                        "Column %s of %s is %s, and the source's is %s. A value that does not fit will be a dead letter. Widen it."
                            .formatted(column.name(), table.name(), column.spelling(), type)));
              }
            });
    return findings;
  }

  private static boolean isNarrower(ColumnType target, ColumnType source) {
    if (WHOLE.contains(target.kind())) {
      return WHOLE.indexOf(source.kind()) > WHOLE.indexOf(target.kind())
          || List.of(Kind.REAL, Kind.DOUBLE, Kind.TEXT).contains(source.kind())
          || (source.kind() == Kind.DECIMAL && source.scale() != 0);
    }
    return target.kind() == Kind.DECIMAL
        ? source.kind() == Kind.DECIMAL && target.precision() > 0 && source.scale() > target.scale()
        : target.kind() == Kind.REAL && source.kind() == Kind.DOUBLE;
  }
}
