package io.cdcsink.debezium;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Sql;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which tables are read, and has the publication hold them. Debezium would publish tables
 * with no replica identity too, and the server then refuses the application's updates to them.
 */
record Publication(SourceDatabase database, Settings settings) {
  private static final Logger log = LoggerFactory.getLogger(Publication.class);

  private static final String TABLES =
      """
      SELECT n.nspname || '.' || c.relname AS name, format('%I.%I', n.nspname, c.relname) AS quoted,
             c.relispartition,
             c.relreplident = 'f' OR EXISTS (
               SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indimmediate
                 AND (i.indisreplident OR (i.indisprimary AND c.relreplident = 'd'))) AS identified,
             (n.nspname, c.relname) IN (
               SELECT schemaname, tablename FROM pg_publication_tables WHERE pubname = $1::text) AS published
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p'
        AND n.nspname NOT IN ('pg_catalog', 'information_schema', 'cdcsink')
      """;

  private record Table(
      String name, String quoted, boolean partition, boolean identified, boolean published) {}

  /** Gives the tables' names. It blocks. */
  Set<String> prepare() {
    String name = settings.publication();
    boolean exists =
        !database
            .query("SELECT FROM pg_publication WHERE pubname = $1::text", row -> "", name)
            .isEmpty();
    List<Table> all =
        database.query(
            TABLES,
            row ->
                new Table(
                    Sql.text(row, "name"),
                    Sql.text(row, "quoted"),
                    Sql.flag(row, "relispartition"),
                    Sql.flag(row, "identified"),
                    Sql.flag(row, "published")),
            name);
    List<Table> wanted =
        !settings.tables().isEmpty()
            ? settings.tables().stream().map(table -> named(table, all)).toList()
            : exists ? all.stream().filter(Table::published).toList() : identified(all);
    if (wanted.isEmpty()) {
      throw new SetupException(
          "%s has no table to read. Check the database in the URL, or name some with tables()."
              .formatted(exists ? "Publication " + name : "Database " + settings.database()));
    }
    String missing =
        wanted.stream().filter(t -> !t.published).map(Table::quoted).collect(joining(", "));
    if (!missing.isEmpty()) {
      publish(missing, exists);
    }
    return wanted.stream().map(Table::name).collect(toCollection(TreeSet::new));
  }

  private void publish(String tables, boolean exists) {
    log.info("Adding {} to publication {}", tables, settings.publication());
    // A write made before its table is published is not streamed, so it has to be in the snapshot.
    // A new slot waits for such writers by itself. With an old one, the lock does.
    String waitForWriters =
        new Slot(database, settings).confirmedLsn().isPresent()
            ? "SELECT set_config('lock_timeout', '1s', true); LOCK %s IN SHARE MODE;"
                .formatted(tables)
            : "";
    String change =
        exists
            ? "ALTER PUBLICATION \"%s\" ADD TABLE %s"
            : "CREATE PUBLICATION \"%s\" FOR TABLE %s WITH (publish_via_partition_root = true)";
    String statement = change.formatted(settings.publication(), tables);
    try {
      database.execute(waitForWriters + statement);
    } catch (SetupException e) {
      throw new SetupException(
          "%s Or have the tables' owner run: %s".formatted(e.getMessage(), statement), e);
    }
  }

  private Table named(String name, List<Table> all) {
    Table table =
        all.stream()
            .filter(candidate -> candidate.name.equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new SetupException(
                        "Database %s has no logged table %s. Check its schema and letter case."
                            .formatted(settings.database(), name)));
    if (!table.identified && !table.published) {
      throw new SetupException(
          ("Table %s has no primary key, so publishing it would make its updates and deletes fail."
                  + " Give it one, or run ALTER TABLE %s REPLICA IDENTITY FULL.")
              .formatted(name, table.quoted));
    }
    return table;
  }

  private static List<Table> identified(List<Table> all) {
    List<Table> whole = all.stream().filter(table -> !table.partition).toList();
    whole.stream()
        .filter(table -> !table.identified)
        .forEach(table -> log.warn("Not reading {}, which has no replica identity", table.name));
    return whole.stream().filter(Table::identified).toList();
  }
}
