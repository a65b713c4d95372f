package io.cdcsink.differential.workload;

import io.cdcsink.differential.schema.Chance;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.SqlType;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.differential.stream.StreamKind;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Adds, drops, renames and retypes columns. The log has no record of what that does to old rows, so
 * they are written again. Where the copy's table must change too, the pipeline first catches up.
 */
public final class Migrations {
  private final Workload work;
  private final Chance chance;

  public Migrations(Workload work, Chance chance) {
    this.work = work;
    this.chance = chance;
  }

  public void migrate(Table table) {
    if (!table.takesUpdates()) {
      return;
    }
    List<Column> free =
        table.values().stream().filter(column -> !column.equals(Column.LINK)).toList();
    List<Column> retypable = free.stream().filter(column -> wider(column).isPresent()).toList();
    if (!retypable.isEmpty() && chance.percent(50)) {
      retype(table, chance.oneOf(retypable));
      return;
    }
    switch (chance.between(0, 3)) {
      case 0 -> drop(table, chance.oneOf(free));
      case 1 -> rename(table, chance.oneOf(free));
      default -> add(table, work.random().column());
    }
  }

  /**
   * Ends a seed with a new column whose default the old rows get unseen. The pipeline must give
   * notice. Those cells alone are then emptied in the source, where no run reads that any more.
   */
  public void endWithUnloggedDefault(Table table, Supplier<List<String>> notices) {
    var column = new Column("defaulted", Column.REVISION.type(), true, "7", false);
    work.feed().catchUp();
    int lastOldRevision = work.transactions().revision();
    work.operator().add(table, column);
    work.transactions().run(3);
    work.feed().catchUp();
    if (notices.get().stream().noneMatch(notice -> notice.contains(column.name()))) {
      throw new IllegalStateException("No notice names the column that was added with a default");
    }
    work.operator()
        .inSource(
            "UPDATE %s SET defaulted = NULL WHERE revision <= %d"
                .formatted(work.source().quote(table.name()), lastOldRevision));
  }

  /** Adds a column whose default the old rows get unseen, and leaves those rows to a backfill. */
  public void addUnloggedDefault(Table table) {
    work.feed().catchUp();
    work.operator().add(table, new Column("defaulted", Column.REVISION.type(), true, "7", false));
    work.transactions().run(3);
  }

  private void add(Table table, Column column) {
    work.operator().add(table, column);
    if (!column.defaultValue().isEmpty()) {
      work.transactions().rewrite(table);
    }
  }

  private void drop(Table table, Column column) {
    // Otherwise the copy keeps the column, for the changes that are still on their way.
    if (work.stream() == StreamKind.DECLARED_TYPES || chance.percent(30)) {
      work.feed().catchUp();
      work.operator().dropFromCopy(table, column);
    }
    work.operator().dropFromSource(table, column);
    work.transactions().rewrite(table);
  }

  private void rename(Table table, Column column) {
    work.feed().catchUp();
    work.operator().rename(table, column, work.random().name());
    work.transactions().rewrite(table);
  }

  private void retype(Table table, Column column) {
    SqlType type = wider(column).orElseThrow();
    work.feed().catchUp();
    work.operator().retype(table, column, column.typed(type));
    work.transactions().rewrite(table);
    if (type.kind() != column.type().kind()) {
      // Elasticsearch cannot change the type of a field.
      work.causes().plant("a column retyped to another kind", column.name(), "index", "mapp");
    }
  }

  private Optional<SqlType> wider(Column column) {
    return Optional.ofNullable(work.source().retypings().get(column.type().sql()))
        .flatMap(work.random().types()::find);
  }
}
