package io.cdcsink.debezium.internal.catalog;

import static java.util.stream.Collectors.toCollection;

import io.cdcsink.internal.shared.ParentsFirst;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Decides which tables are read.
 *
 * @param renamed as in {@link Coverage.Baseline}
 */
record Selection(List<Relation> tables, List<Finding> findings, Set<Long> renamed) {

  static Selection of(Catalog catalog, Scope scope, Coverage before) {
    var selection = new Selection(new ArrayList<>(), new ArrayList<>(), new TreeSet<>());
    if (!scope.tables().isEmpty()) {
      new TreeSet<>(scope.tables()).forEach(name -> selection.addNamed(name, catalog, scope));
      return selection;
    }
    Set<Long> known = knownOids(before);
    for (Relation table : catalog.loggedTables()) {
      selection.consider(table, catalog, before, known);
    }
    Set<String> names =
        selection.tables.stream().map(Relation::name).collect(toCollection(TreeSet::new));
    before.tables().stream()
        .filter(name -> !names.contains(name) && before.fingerprint(name) != null)
        .filter(name -> before.due().get(name) != Coverage.Snapshot.FIRST)
        .forEach(name -> selection.findings.add(gone(name, scope)));
    if (names.isEmpty() && selection.findings.stream().noneMatch(Finding::stops)) {
      String empty =
          catalog.publication() == null
              ? "Database " + scope.database()
              : "Publication " + scope.publication();
      selection.findings.add(
          Finding.problem(
              "",
              "%s has no table to read. Check the database in the URL, or name some with tables()."
                  .formatted(empty)));
    }
    return selection;
  }

  /** The order of a snapshot, so that a copy's foreign keys let it in. */
  List<Relation> parentsFirst() {
    Map<Long, Relation> byOid = new LinkedHashMap<>();
    tables.forEach(table -> byOid.put(table.oid(), table));
    return ParentsFirst.sort(byOid, Relation::refersTo);
  }

  private void addNamed(String name, Catalog catalog, Scope scope) {
    Relation table = catalog.loggedTable(name);
    if (table != null) {
      tables.add(table);
      return;
    }
    findings.add(
        Finding.loss(
            name,
            ("Database %s has no logged table %s. Check its schema and letter case. If it was renamed"
                    + " or dropped, correct tables. Views and foreign or unlogged tables have no log.")
                .formatted(scope.database(), name)));
  }

  private static Set<Long> knownOids(Coverage before) {
    Set<Long> oids = new TreeSet<>();
    Coverage.Baseline baseline = before.baseline();
    if (baseline != null) {
      oids.addAll(baseline.renamed());
      baseline.fingerprints().values().forEach(fingerprint -> oids.add(fingerprint.oid()));
    }
    return oids;
  }

  private void consider(Relation table, Catalog catalog, Coverage before, Set<Long> known) {
    Fingerprint was = before.fingerprint(table.name());
    if (was != null) {
      boolean awaitsPublishing =
          was.oid() != table.oid() || was.memberships().isEmpty() || catalog.publication() == null;
      if (awaitsPublishing || catalog.isStreamed(table)) {
        tables.add(table);
      }
    } else if (known.contains(table.oid())) {
      // The pipeline's redactions go by name, and would miss a table that a migration set aside.
      renamed.add(table.oid());
    } else if (catalog.publication() != null) {
      if (catalog.isStreamed(table)) {
        tables.add(table);
      }
    } else if (table.parent() == 0) {
      if (table.isIdentified()) {
        tables.add(table);
      } else {
        findings.add(
            Finding.notice(
                table.name(),
                ("Table %s is not read, since it has no replica identity. To read it, give it a"
                        + " primary key or REPLICA IDENTITY FULL, and name it in tables.")
                    .formatted(table.name())));
      }
    }
  }

  private static Finding gone(String name, Scope scope) {
    return Finding.loss(
        name,
        ("Table %s was dropped, renamed or taken out of publication %s, so its copies get no more"
                + " changes. Put it back, or name the tables that remain with tables.")
            .formatted(name, scope.publication()));
  }
}
