package io.cdcsink.debezium.internal.catalog;

import static java.util.stream.Collectors.joining;

import io.cdcsink.debezium.internal.catalog.Relation.Column;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Finds what keeps a table, as it is defined, from being published safely or read whole. */
record TableChecks(Catalog catalog, Scope scope, Relation table, Consumer<Finding> findings) {

  /** {@code wasKeyed} says that its rows have been sent with a key. */
  void checkStream(boolean wasKeyed) {
    checkLogged();
    checkIdentity(wasKeyed);
    checkIdentityHoldsKey();
    table.columns().stream().filter(this::isNeverSent).forEach(this::refuseGenerated);
    checkLetterCase();
    if (table.inherited()) {
      findings.accept(
          Finding.notice(
              table.name(),
              "Table %s is read without the tables that inherit from it. Each is a table of its own."
                  .formatted(table.name())));
    }
  }

  /** The log is subject to neither policies nor privileges, so only a snapshot needs this. */
  void checkSnapshot() {
    if (table.hidesRows()) {
      problem(
          "Row-level security would hide rows of %s from its snapshot. Give the user BYPASSRLS: ALTER ROLE name BYPASSRLS."
              .formatted(table.name()));
    }
    if (table.columns().stream().anyMatch(column -> isRead(column) && !column.readable())) {
      problem(
          ("The snapshot of %s would get permission denied. The user needs REPLICATION, USAGE on the"
                  + " schema, and SELECT on each column that column.exclude.list does not name.")
              .formatted(table.name()));
    }
  }

  private void checkLogged() {
    for (Relation leaf : catalog.leaves(table).filter(leaf -> !leaf.logged()).toList()) {
      loss(
          ("Partition %s of %s is unlogged or foreign, so the log lacks its changes. Run ALTER TABLE"
                  + " %s SET LOGGED, or detach it.")
              .formatted(leaf.name(), table.name(), leaf.quoted()));
    }
  }

  /** The server asks each partition for its own replica identity, whatever its parent's is. */
  private void checkIdentity(boolean wasKeyed) {
    List<Relation> lacking =
        catalog.leaves(table).filter(leaf -> leaf.logged() && !leaf.isIdentified()).toList();
    PublicationOptions publication = catalog.publication();
    boolean published = catalog.isPublished(table);
    boolean insertsOnly =
        (publication != null && publication.omitted().containsAll(List.of("update", "delete")))
            || (published && table.hasDefaultIdentity() && !table.hasPrimaryKey() && !wasKeyed);
    if (!lacking.isEmpty() && !insertsOnly) {
      Relation first = lacking.get(0);
      problem(
          "Table %s %s, so %s. %s %s"
              .formatted(
                  first.name(),
                  first.hasPrimaryKey() && first.hasDefaultIdentity()
                      ? "has a deferrable primary key, which is no replica identity"
                      : "has no primary key or other replica identity",
                  published
                      ? "its updates and deletes fail while it is published"
                      : "publishing it would make its updates and deletes fail",
                  first.hasPrimaryKey() ? "Run:" : "Give it a primary key, or run:",
                  logWholeRows(lacking)));
    } else if (wasKeyed && table.key() == null && !table.logsWholeRows() && !scope.choosesKeys()) {
      problem("Table %s has lost its primary key. Give it one.".formatted(table.name()));
    }
  }

  /** A delete logs only the identity's columns, and an update of other columns no old key. */
  private void checkIdentityHoldsKey() {
    List<Relation> lacking =
        catalog
            .leaves(table)
            .filter(
                leaf ->
                    leaf.identityColumns() != null
                        && !leaf.names(leaf.identityColumns()).containsAll(table.keyNames()))
            .toList();
    if (!lacking.isEmpty() && !scope.choosesKeys()) {
      loss(
          ("The replica identity of %s is an index that lacks a column of its key %s, so the log does"
                  + " not say which row a delete removed. Run: %s")
              .formatted(lacking.get(0).name(), table.keyNames(), logWholeRows(lacking)));
    }
  }

  private static String logWholeRows(List<Relation> tables) {
    return tables.stream()
        .map(each -> "ALTER TABLE %s REPLICA IDENTITY FULL;".formatted(each.quoted()))
        .collect(joining(" "));
  }

  private boolean isNeverSent(Column column) {
    return column.virtual() || (column.stored() && catalog.facts().version() < 18);
  }

  private void refuseGenerated(Column column) {
    String name = table.name() + "." + column.name();
    if (column.virtual() && catalog.leaves(table).anyMatch(Relation::logsWholeRows)) {
      problem(
          ("PostgreSQL refuses updates and deletes of a published table that has REPLICA IDENTITY FULL"
                  + " and a virtual generated column, such as %s. Make the column STORED, or use a"
                  + " primary key and REPLICA IDENTITY DEFAULT.")
              .formatted(name));
    } else if (table.keyNumbers().contains(column.number()) && !scope.choosesKeys()) {
      loss(
          ("The key's column %s is generated, and PostgreSQL before 18 leaves it out of the log. Make"
                  + " it an ordinary column with ALTER COLUMN ... DROP EXPRESSION, or change the key.")
              .formatted(name));
    } else if (isRead(column)) {
      problem(
          ("Column %s is generated, and the log lacks its values: PostgreSQL sends only stored ones,"
                  + " and only from version 18. To copy the table without it, give the source"
                  + " properties: {column.exclude.list: '%s'}, with commas between several. A copy in"
                  + " PostgreSQL can generate the column itself.")
              .formatted(name, Patterns.readable(name)));
    }
  }

  private void checkLetterCase() {
    long distinct =
        table.columns().stream().map(c -> c.name().toLowerCase(Locale.ROOT)).distinct().count();
    if (distinct < table.columns().size()) {
      problem(
          "Table %s has columns whose names differ only in letter case, which Debezium cannot read. Rename one."
              .formatted(table.name()));
    }
  }

  private boolean isRead(Column column) {
    return !column.isLeftOut() && scope.readsColumn().test(table, column.name());
  }

  private void problem(String message) {
    findings.accept(Finding.problem(table.name(), message));
  }

  private void loss(String message) {
    findings.accept(Finding.loss(table.name(), message));
  }
}
