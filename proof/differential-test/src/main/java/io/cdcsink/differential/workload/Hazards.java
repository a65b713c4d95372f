package io.cdcsink.differential.workload;

import io.cdcsink.differential.database.PostgresSource;
import io.cdcsink.differential.schema.Chance;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Identity;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.differential.stream.StreamKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Work after which a pipeline may stop, provided that its message names the cause. */
public final class Hazards {
  private final Workload work;
  private final Operator operator;
  private final Chance chance;

  public Hazards(Workload work, Chance chance) {
    this.work = work;
    this.operator = work.operator();
    this.chance = chance;
  }

  /** Brings about one that the table and the stream allow. No other work may follow. */
  public void plant(Table table) {
    List<Consumer<Table>> possible = new ArrayList<>(List.of(this::addColumnToSourceAlone));
    if (!table.identity().logsWholeRows() && !table.largeColumns().isEmpty()) {
      possible.add(this::changeKeyBesideLargeValue);
    }
    if (work.stream() == StreamKind.DECLARED_TYPES) {
      possible.add(this::addUndeclaredColumn);
    }
    // Only a source that reads the catalog can know of these.
    if (work.stream() == StreamKind.EMBEDDED) {
      possible.addAll(List.of(this::addGeneratedColumn, this::renameAndBack));
      if (table.partitioned()) {
        possible.addAll(List.of(this::truncatePartition, this::detachPartition));
      } else {
        possible.addAll(List.of(this::replaceTable, this::identifyByOtherColumn));
      }
      if (table.identity() == Identity.FULL && !table.partitioned()) {
        possible.add(this::swapDeferrableKeys);
      }
    }
    chance.oneOf(possible).accept(table);
  }

  private void addColumnToSourceAlone(Table table) {
    Column column = Column.optional("forgotten", Column.REVISION.type());
    operator.addToSource(table, column);
    work.transactions().set(table, column, "1");
    work.causes().plant("a column that the copy lacks", "forgotten", "newColumns");
  }

  private void addUndeclaredColumn(Table table) {
    Column column =
        Column.optional(
            "undeclared", work.random().types().find("date").orElseThrow().undeclared());
    operator.add(table, column);
    work.transactions().set(table, column, column.type().ordinaryValue(chance));
    work.causes().plant("a type that is not declared", "undeclared", "types");
  }

  private void changeKeyBesideLargeValue(Table table) {
    Column column = chance.oneOf(table.largeColumns());
    int row = work.transactions().set(table, column, column.type().largeValue(chance));
    work.transactions().move(table, row, work.transactions().absent(table), List.of());
    work.causes()
        .plant("a key change beside a large value", "partial", "no row|REPLICA IDENTITY FULL");
  }

  private void addGeneratedColumn(Table table) {
    Column column = Column.optional("doubled", Column.REVISION.type());
    operator.addToCopy(table, column);
    operator.alterSource(
        table, "ADD COLUMN doubled integer GENERATED ALWAYS AS (revision * 2) STORED");
    work.transactions().rewrite(table);
    table.values().add(column);
    work.causes().plant("a generated column", "doubled", "generated");
  }

  private void truncatePartition(Table table) {
    operator.inSource("TRUNCATE " + partition(table));
    work.causes().plant("a truncated partition", table.name(), "partition", "truncated");
  }

  private void detachPartition(Table table) {
    operator.alterSource(table, "DETACH PARTITION " + partition(table));
    work.causes().plant("a detached partition", table.name(), "partition", "detached");
  }

  private String partition(Table table) {
    return work.source().quote(PostgresSource.partition(table, chance.between(0, 1)));
  }

  private void replaceTable(Table table) {
    String name = work.source().quote(table.name());
    String identity = table.identity() == Identity.KEYLESS ? "FULL" : "DEFAULT";
    operator.inSource(
        """
        CREATE TABLE replacement (LIKE %1$s INCLUDING ALL); \
        ALTER TABLE replacement REPLICA IDENTITY %2$s; \
        INSERT INTO replacement SELECT * FROM %1$s ORDER BY revision OFFSET 1; \
        DROP TABLE %1$s; ALTER TABLE replacement RENAME TO %1$s\
        """
            .formatted(name, identity));
    work.transactions().rewrite(table);
    work.causes().plant("a replaced table", table.name(), "replaced|dropped|another table");
  }

  private void renameAndBack(Table table) {
    operator.alterSource(table, "RENAME TO away");
    operator.inSource("DELETE FROM away WHERE revision = (SELECT min(revision) FROM away)");
    operator.inSource("ALTER TABLE away RENAME TO " + work.source().quote(table.name()));
    work.causes().plant("a table that was renamed and back", table.name(), "another name|renamed");
  }

  private void swapDeferrableKeys(Table table) {
    String key = work.source().names(table.key());
    operator.alterSource(
        table,
        "DROP CONSTRAINT %s, ADD PRIMARY KEY (%s) DEFERRABLE"
            .formatted(work.source().quote(table.name() + "_pkey"), key));
    operator.inSource(
        """
        WITH two AS (SELECT * FROM %1$s ORDER BY revision LIMIT 2) \
        UPDATE %1$s t SET (%2$s) = (SELECT %2$s FROM two WHERE two.revision <> t.revision) \
        WHERE revision IN (SELECT revision FROM two)\
        """
            .formatted(work.source().quote(table.name()), key));
    work.causes().plant("a swap of deferrable keys", table.name(), "deferrable");
  }

  private void identifyByOtherColumn(Table table) {
    String name = work.source().quote(table.name());
    operator.inSource("CREATE UNIQUE INDEX by_revision ON " + name + " (revision)");
    operator.alterSource(table, "REPLICA IDENTITY USING INDEX by_revision");
    operator.inSource(
        "DELETE FROM %1$s WHERE revision = (SELECT min(revision) FROM %1$s)".formatted(name));
    work.causes().plant("a replica identity outside the key", table.name(), "replica identity");
  }
}
