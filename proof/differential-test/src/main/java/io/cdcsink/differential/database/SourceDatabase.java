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
public interface SourceDatabase extends AutoCloseable {

  /** No other seed's database has it, so it also names slots, indices and keys. */
  String name();

  /** As cdcsink takes it. */
  String url();

  Session session();

  TypeCatalog types();

  /** One that is listed twice is twice as likely. */
  List<Identity> identities();

  /** From a type to one that holds all its values. */
  Map<String, String> retypings();

  String quote(String name);

  /** The column as CREATE TABLE and ADD COLUMN take it. */
  String definition(Column column);

  List<String> create(Table table);

  /** The clause of ALTER TABLE that gives the column its type. */
  String retype(Column column);

  /** An expression for the column's value, as the text that PostgreSQL would write. */
  String asText(Column column);

  /** Readies the database for Debezium's own connector, and gives its properties. */
  Map<String, String> connector(Path folder);

  default String names(List<Column> columns) {
    return columns.stream().map(column -> quote(column.name())).collect(joining(", "));
  }

  /** The part of CREATE TABLE in brackets. */
  default String elements(Table table) {
    String key =
        table.identity() == Identity.KEYLESS ? "" : ", PRIMARY KEY (" + names(table.key()) + ")";
    return table.columns().stream().map(this::definition).collect(joining(", ", "(", key + ")"));
  }

  /** Drops the database. */
  @Override
  void close();
}
