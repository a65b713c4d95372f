package io.cdcsink.differential.workload;

import static java.util.stream.Collectors.joining;

import io.cdcsink.differential.database.Session;
import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Table;
import java.util.ArrayList;
import java.util.List;

/** Runs the DDL: the source's, and what a person would run on the PostgreSQL copy to match it. */
public final class Operator {
  private final SourceDatabase source;
  private final Session copy;
  private final List<String> history = new ArrayList<>();

  public Operator(SourceDatabase source, Session copy) {
    this.source = source;
    this.copy = copy;
  }

  /** The source's DDL so far. */
  public List<String> history() {
    return List.copyOf(history);
  }

  /** Adds to the history a step that is no DDL. */
  public void note(String step) {
    history.add("-- " + step);
  }

  public void create(Table table) {
    source.create(table).forEach(this::inSource);
    copy.execute(
        "CREATE TABLE %s (%s, PRIMARY KEY (%s))"
            .formatted(
                quote(table.name()),
                table.columns().stream().map(Operator::definition).collect(joining(", ")),
                table.key().stream().map(column -> quote(column.name())).collect(joining(", "))));
  }

  void add(Table table, Column column) {
    addToCopy(table, column);
    addToSource(table, column);
  }

  void addToCopy(Table table, Column column) {
    alterCopy(table, "ADD COLUMN " + definition(column));
  }

  void addToSource(Table table, Column column) {
    alterSource(table, "ADD COLUMN " + source.definition(column));
    table.values().add(column);
  }

  void dropFromSource(Table table, Column column) {
    alterSource(table, "DROP COLUMN " + source.quote(column.name()));
    table.values().remove(column);
  }

  void dropFromCopy(Table table, Column column) {
    alterCopy(table, "DROP COLUMN " + quote(column.name()));
  }

  void rename(Table table, Column column, String name) {
    alterSource(
        table, "RENAME COLUMN " + source.quote(column.name()) + " TO " + source.quote(name));
    alterCopy(table, "RENAME COLUMN " + quote(column.name()) + " TO " + quote(name));
    table.values().set(table.values().indexOf(column), column.named(name));
  }

  void retype(Table table, Column column, Column retyped) {
    alterSource(table, source.retype(retyped));
    alterCopy(table, "ALTER COLUMN " + quote(column.name()) + " TYPE " + retyped.type().inCopy());
    table.values().set(table.values().indexOf(column), retyped);
  }

  void alterSource(Table table, String clause) {
    inSource("ALTER TABLE " + source.quote(table.name()) + " " + clause);
  }

  void inSource(String statement) {
    history.add(statement);
    source.session().execute(statement);
  }

  private void alterCopy(Table table, String clause) {
    copy.execute("ALTER TABLE " + quote(table.name()) + " " + clause);
  }

  private static String definition(Column column) {
    return quote(column.name()) + " " + column.type().inCopy();
  }

  private static String quote(String name) {
    return '"' + name + '"';
  }
}
