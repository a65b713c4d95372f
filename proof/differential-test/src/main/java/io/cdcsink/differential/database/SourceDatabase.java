package io.cdcsink.differential.database;

import static java.util.stream.Collectors.joining;

import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Identity;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.differential.schema.TypeCatalog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One seed's source database, and all that differs between PostgreSQL and MariaDB. */
public abstract class SourceDatabase implements AutoCloseable {
  private final String name;
  private final String url;
  private final Session session;
  private final TypeCatalog types;

  SourceDatabase(String name, String url, Session session, TypeCatalog types) {
    this.name = name;
    this.url = url;
    this.session = session;
    this.types = types;
  }

  /** No other seed's database has this name, so it also names slots, indices and keys. */
  public String name() {
    return name;
  }

  /** As cdcsink takes it. */
  public String url() {
    return url;
  }

  public Session session() {
    return session;
  }

  public TypeCatalog types() {
    return types;
  }

  /** One that is listed twice is twice as likely. */
  public abstract List<Identity> identities();

  /** From a type to one that holds all its values. */
  public abstract Map<String, String> retypings();

  public abstract String quote(String name);

  /** The column as CREATE TABLE and ADD COLUMN take it. */
  public abstract String definition(Column column);

  public abstract List<String> create(Table table);

  /** The clause of ALTER TABLE that gives the column its type. */
  public abstract String retype(Column column);

  /** An expression for the column's value, as the text that PostgreSQL would write. */
  public abstract String asText(Column column);

  /** Readies the database for Debezium's own connector, and gives its properties. */
  public abstract Map<String, String> connector(Path folder);

  public String names(List<Column> columns) {
    return columns.stream().map(column -> quote(column.name())).collect(joining(", "));
  }

  /** The part of CREATE TABLE in brackets. */
  public String elements(Table table) {
    String key =
        table.identity() == Identity.KEYLESS ? "" : ", PRIMARY KEY (" + names(table.key()) + ")";
    return table.columns().stream().map(this::definition).collect(joining(", ", "(", key + ")"));
  }

  /** Drops the database. */
  @Override
  public abstract void close();
}
