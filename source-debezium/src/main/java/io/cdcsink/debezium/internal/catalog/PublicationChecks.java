package io.cdcsink.debezium.internal.catalog;

import static java.util.stream.Collectors.joining;

import io.cdcsink.debezium.internal.catalog.Relation.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Finds what the publication would withhold, and the statements that make it hold the tables. */
record PublicationChecks(
    Catalog catalog, Scope scope, List<Relation> tables, Consumer<Finding> findings) {
  private static final String VIA_ROOT = "publish_via_partition_root = true";
  private static final String STORED_COLUMNS = "publish_generated_columns = stored";
  private static final String IF_MEANT =
      " If the copies are meant to lack this, set allowFilteredPublication: true on the source.";

  /** Gives the statements, which make one transaction. */
  List<String> check() {
    PublicationOptions publication = catalog.publication();
    List<String> options = missingOptions();
    if (catalog.publishesViaRoot() || options.contains(VIA_ROOT)) {
      tables.forEach(this::checkOwnName);
    }
    // Without ONLY, the tables that inherit from these would be published too.
    String missing =
        tables.stream()
            .filter(table -> !catalog.isPublished(table))
            .map(table -> "ONLY " + table.quoted())
            .collect(joining(", "));
    String settings = String.join(", ", options);
    if (publication == null) {
      return List.of(
          "CREATE PUBLICATION \"%s\" FOR TABLE %s WITH (%s)"
              .formatted(scope.publication(), missing, settings));
    }
    if (!scope.allowsFilteredPublication()) {
      tables.forEach(table -> checkFilters(table, publication));
    }
    if (!publication.omitted().containsAll(List.of("update", "delete"))) {
      catalog.loggedTables().stream()
          .filter(this::cannotBeUpdated)
          .forEach(this::noteFailingWrites);
    }
    List<String> statements = new ArrayList<>();
    if (!options.isEmpty()) {
      statements.add(alter("SET (%s)".formatted(settings)));
      checkOtherReaders(options, statements.get(0));
    }
    if (!missing.isEmpty()) {
      statements.add(alter("ADD TABLE " + missing));
    }
    return statements;
  }

  private boolean cannotBeUpdated(Relation table) {
    return !table.partitioned() && !table.isIdentified() && catalog.isPublished(table);
  }

  /** It may be meant for a table that is only inserted into, so the pipeline goes on. */
  private void noteFailingWrites(Relation table) {
    findings.accept(
        Finding.notice(
            table.name(),
            ("Table %s is in publication %s and has no replica identity, so its updates and deletes fail."
                    + " If it gets any, take it out, or run: ALTER TABLE %s REPLICA IDENTITY FULL")
                .formatted(table.name(), scope.publication(), table.quoted())));
  }

  void checkRights(List<String> statements) {
    if (!catalog.facts().mayPublish()
        || !tables.stream().allMatch(table -> table.owned() || catalog.isPublished(table))) {
      findings.accept(
          Finding.problem(
              "",
              "The user would get permission denied for publication %s. Have the tables' owner run: %s"
                  .formatted(scope.publication(), String.join("; ", statements))));
    }
  }

  private List<String> missingOptions() {
    PublicationOptions has = catalog.publication();
    List<String> options = new ArrayList<>();
    if (has == null || (!has.viaRoot() && tables.stream().anyMatch(Relation::partitioned))) {
      options.add(VIA_ROOT);
    }
    if (catalog.facts().version() >= 18
        && (has == null
            || (!has.storedColumns() && tables.stream().anyMatch(this::needsStoredColumns)))) {
      options.add(STORED_COLUMNS);
    }
    return options;
  }

  /** The server refuses a write whose replica identity has a column that is not published. */
  private boolean needsStoredColumns(Relation table) {
    return table.columns().stream()
        .filter(column -> column.stored() && column.listed() == null)
        .anyMatch(
            column ->
                scope.readsColumn().test(table, column.name())
                    || catalog.leaves(table).anyMatch(leaf -> identifiesBy(leaf, column.name())));
  }

  private static boolean identifiesBy(Relation leaf, String column) {
    List<Integer> identity = leaf.identityColumns();
    return leaf.logsWholeRows() || (identity != null && leaf.names(identity).contains(column));
  }

  private void checkOwnName(Relation table) {
    catalog
        .ancestors(table)
        .filter(ancestor -> catalog.isPublished(ancestor) || tables.contains(ancestor))
        .reduce((nearer, farther) -> farther)
        .ifPresent(
            root ->
                findings.accept(
                    Finding.loss(
                        table.name(),
                        ("Table %s is a partition of %s, under whose name its changes are published."
                                + " Name only %2$s in tables.")
                            .formatted(table.name(), root.name()))));
  }

  /** The options change what every reader of the publication gets. */
  private void checkOtherReaders(List<String> options, String statement) {
    if (catalog.facts().hasOtherSlots() && !scope.publication().equals(scope.slot())) {
      findings.accept(
          Finding.problem(
              "",
              ("Publication %s needs %s, and another slot may be reading it. If its readers can take"
                      + " that, run: %s; or else start with a new slot and a publication of its own.")
                  .formatted(scope.publication(), String.join(" and ", options), statement)));
    }
  }

  private void checkFilters(Relation table, PublicationOptions publication) {
    if (!publication.omitted().isEmpty()) {
      withholds(
          table,
          "sends no " + String.join(" or ", publication.omitted()),
          alter("SET (publish = 'insert, update, delete, truncate')"));
    }
    String republish =
        "BEGIN; %s; %s; COMMIT"
            .formatted(
                alter("DROP TABLE ONLY " + table.quoted()),
                alter("ADD TABLE ONLY " + table.quoted()));
    if (table.rowFilter() != null) {
      withholds(table, "has a row filter on " + table.name(), republish);
    }
    List<String> unlisted =
        table.columns().stream()
            .filter(Column::isLeftOut)
            .map(Column::name)
            .filter(name -> scope.readsColumn().test(table, name))
            .toList();
    if (!unlisted.isEmpty()) {
      withholds(
          table,
          "has a column list on %s that lacks %s".formatted(table.name(), unlisted),
          republish);
    }
  }

  private void withholds(Relation table, String what, String cure) {
    findings.accept(
        Finding.loss(
            table.name(),
            "Publication %s %s, so the copies would differ from the source. Run: %s;%s"
                .formatted(scope.publication(), what, cure, IF_MEANT)));
  }

  private String alter(String change) {
    return "ALTER PUBLICATION \"%s\" %s".formatted(scope.publication(), change);
  }
}
