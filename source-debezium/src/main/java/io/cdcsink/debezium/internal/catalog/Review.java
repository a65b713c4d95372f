package io.cdcsink.debezium.internal.catalog;

import static io.cdcsink.debezium.internal.catalog.Coverage.Snapshot.AFTER_TRUNCATE;
import static io.cdcsink.debezium.internal.catalog.Coverage.Snapshot.AGAIN;
import static io.cdcsink.debezium.internal.catalog.Coverage.Snapshot.FIRST;

import io.cdcsink.debezium.internal.catalog.Coverage.Baseline;
import io.cdcsink.debezium.internal.catalog.Coverage.Recent;
import io.cdcsink.debezium.internal.catalog.Coverage.Snapshot;
import io.cdcsink.debezium.internal.catalog.Gaps.Gap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One look at the catalog: all that is wrong, and all that must be done. It does none of it. */
public final class Review {
  private final Queries source;
  private final Scope scope;
  private final Coverage before;
  private final Catalog catalog;
  private final Selection selection;
  private final List<Finding> findings = new ArrayList<>();
  private final List<Finding> history = new ArrayList<>();
  private final Map<String, Fingerprint> fingerprints = new TreeMap<>();
  private final Map<String, Snapshot> needed = new TreeMap<>();
  private final List<String> statements;

  /** Reads the catalog, and compares it with how it was. It blocks. */
  public Review(Queries source, Scope scope, Coverage before) {
    this.source = source;
    this.scope = scope;
    this.before = before;
    catalog = Catalog.read(source, scope);
    selection = Selection.of(catalog, scope, before);
    findings.addAll(selection.findings());
    selection.tables().forEach(this::review);
    var publication = new PublicationChecks(catalog, scope, selection.tables(), findings::add);
    statements = publication.check();
    // No one is asked to run statements that would break writes.
    if (problems().isEmpty() && !statements.isEmpty()) {
      publication.checkRights(statements);
    }
    selection.tables().stream().filter(this::needsSnapshot).forEach(t -> checks(t).checkSnapshot());
  }

  private void review(Relation table) {
    String name = table.name();
    Fingerprint was = before.fingerprint(name);
    Fingerprint is = Fingerprint.of(table, catalog);
    fingerprints.put(name, is);
    Optional<Gap> gap = gap(table, was, is);
    gap.ifPresent(found -> close(found, name));
    Baseline baseline = before.baseline();
    if (gap.isEmpty() && !before.tables().contains(name)) {
      needed.put(name, FIRST);
    } else if (gap.isEmpty() && was != null && baseline != null) {
      history.addAll(new Migrations(catalog, scope, baseline).find(table, was));
    }
    checks(table).checkStream(was != null && !was.key().isEmpty());
  }

  private boolean needsSnapshot(Relation table) {
    return scope.takesSnapshots()
        && (needed.containsKey(table.name()) || before.due().containsKey(table.name()));
  }

  private TableChecks checks(Relation table) {
    return new TableChecks(catalog, scope, table, findings::add);
  }

  private Optional<Gap> gap(Relation table, @Nullable Fingerprint was, Fingerprint is) {
    Baseline baseline = before.baseline();
    if (before.former().contains(table.name())) {
      return Optional.of(new Gap(AFTER_TRUNCATE, "was not read for a while"));
    } else if (was != null && baseline != null) {
      return new Gaps(catalog, baseline, source)
          .find(table, was, is, before.recent().tables().contains(table.name()));
    } else if (before.tables().contains(table.name()) && !catalog.isPublished(table)) {
      return Optional.of(new Gap(AFTER_TRUNCATE, "was out of the publication for a while"));
    }
    return Optional.empty();
  }

  private void close(Gap gap, String table) {
    needed.put(table, gap.cure());
    Snapshot due = before.due().get(table);
    if (due == FIRST || (due != null && gap.cure() == AGAIN)) {
      return;
    }
    String effect =
        !scope.takesSnapshots()
            ? "With snapshot.mode no_data it is not read again, so the copies may differ from it."
            : gap.cure() == AGAIN
                ? "It gets a new snapshot."
                : "The sinks get a truncate of it, and then a new snapshot.";
    history.add(Finding.notice(table, "Table %s %s. %s".formatted(table, gap.cause(), effect)));
  }

  /** Why the pipeline must not run; empty if it may. */
  public List<Finding> problems() {
    return findings.stream().filter(Finding::stops).toList();
  }

  /** What a pipeline that runs should say. */
  public List<Finding> notices() {
    List<Finding> notices = new ArrayList<>(history);
    findings.stream().filter(finding -> !finding.stops()).forEach(notices::add);
    return notices;
  }

  /** What must be run, in one transaction, for the publication to hold the tables. */
  public List<String> statements() {
    return statements;
  }

  public List<Captured> tables() {
    return selection.parentsFirst().stream().map(table -> Captured.of(table, scope)).toList();
  }

  /**
   * What to remember. While there are problems, that is only which tables are losing changes, since
   * their cure may leave no trace in the catalog.
   */
  public Coverage coverage() {
    if (!problems().isEmpty()) {
      Map<String, Snapshot> losing = new TreeMap<>();
      findings.stream()
          .filter(found -> found.kind() == Finding.Kind.LOSS && scope.takesSnapshots())
          .filter(found -> before.tables().contains(found.table()))
          .forEach(found -> losing.put(found.table(), AFTER_TRUNCATE));
      return before.needing(losing);
    }
    Set<String> tables = fingerprints.keySet();
    Set<String> former = new TreeSet<>(before.former());
    before.tables().stream().filter(name -> before.due().get(name) != FIRST).forEach(former::add);
    former.removeAll(tables);
    Map<String, Snapshot> due = new TreeMap<>(before.due());
    due.keySet().retainAll(tables);
    Recent recent = before.replayed().isEmpty() ? Recent.NONE : before.recent();
    var after = new Coverage(tables, due, before.caughtUp(), recent, former, baseline());
    if (!scope.takesSnapshots()) {
      return after.afterSnapshots();
    }
    // With no baseline, a snapshot may have begun at this very position.
    return before.baseline() == null && before.caughtUp() && !needed.containsValue(AFTER_TRUNCATE)
        ? after.needing(needed).afterCatchingUp()
        : after.needing(needed);
  }

  private Baseline baseline() {
    Map<Long, List<String>> labels = new TreeMap<>();
    for (Relation table : selection.tables()) {
      for (Relation.Column column : table.columns()) {
        labels.computeIfAbsent(column.enumType(), catalog.facts().labels()::get);
      }
    }
    return new Baseline(
        catalog.facts().horizon(),
        catalog.publication(),
        fingerprints,
        labels,
        selection.renamed());
  }
}
