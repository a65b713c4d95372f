package io.cdcsink.internal.names;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.names.UsesNames.Use;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.internal.shared.PerTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tables that a pipeline names, and the check that the stream has them. A table may only be
 * late, so a name is wrong if it is unseen and the stream has a near match. Thread-safe.
 */
final class TableNames {
  private final List<Use> uses;
  private final Set<String> unseen = ConcurrentHashMap.newKeySet();
  private final PerTable<List<NearMatch>> nearMatches = new PerTable<>(this::findNearMatches);

  private record NearMatch(String name, Use use) {}

  TableNames(List<Use> uses) {
    this.uses = uses;
    uses.forEach(use -> unseen.addAll(use.tables()));
    unseen.removeIf(Spelling::isOptional);
  }

  boolean wereAllSeen() {
    return unseen.isEmpty();
  }

  List<String> unseen() {
    return unseen.stream().sorted().toList();
  }

  void learn(Table table) {
    unseen.removeIf(table::isCalled);
  }

  /** Takes note of a topic that exists, though it has no record to show its table by. */
  void learnEmptyTopic(String topic) {
    unseen.removeIf(name -> FullNames.endsWith(topic, name));
  }

  void check(Change change) {
    if (unseen.isEmpty()) {
      return;
    }
    for (NearMatch match : nearMatches.get(change.table())) {
      ColumnNames hidden = match.use.hides() ? match.use.columns() : null;
      if (unseen.contains(match.name) && (hidden == null || hidden.concerns(change))) {
        throw stop(match.name, "the stream has not shown", shortName(change.table()));
      }
    }
  }

  /** Against all the source's tables. A name far from them all matters only if it hides columns. */
  List<SetupException> stops(Set<Table> catalog) {
    List<SetupException> stops = new ArrayList<>();
    List<String> names = catalog.stream().map(TableNames::shortName).sorted().toList();
    for (Use use : uses) {
      for (String name : use.tables()) {
        if (Spelling.isOptional(name) || catalog.stream().anyMatch(t -> t.isCalled(name))) {
          continue;
        }
        Optional<String> near =
            catalog.stream().filter(t -> isNear(name, t)).map(TableNames::shortName).findAny();
        Optional<String> meant = use.hides() ? near.or(() -> Spelling.nearest(name, names)) : near;
        if (meant.isPresent()) {
          stops.add(stop(name, "the source does not read", meant.get()));
        }
      }
    }
    return stops;
  }

  private SetupException stop(String name, String why, String nearest) {
    String place =
        uses.stream()
            .filter(use -> use.tables().contains(name) && !use.place().isEmpty())
            .map(use -> use.place() + ": ")
            .findFirst()
            .orElse("");
    return new SetupException(
        place
            + ("A setting names table \"%s\", which %s. The nearest name is \"%s\".%s If the name is right"
                    + " and the table comes later, write it as \"%1$s?\".")
                .formatted(name, why, nearest, Spelling.hint(name)));
  }

  private List<NearMatch> findNearMatches(Table table) {
    learn(table);
    return uses.stream()
        .filter(use -> uses.stream().noneMatch(own -> own.appliesTo(table) && isLike(own, use)))
        .flatMap(use -> use.tables().stream().map(name -> new NearMatch(name, use)))
        .filter(match -> unseen.contains(match.name) && isNear(match.name, table))
        .toList();
  }

  /** A table that has the same setting under its own name loses nothing by a slip. */
  private static boolean isLike(Use one, Use other) {
    ColumnNames first = one.columns();
    ColumnNames second = other.columns();
    return (first == null || second == null)
        ? one.equals(other)
        : first.setting() == second.setting() && first.columns().containsAll(second.columns());
  }

  private static boolean isNear(String name, Table table) {
    return table.names().stream().noneMatch(real -> Spelling.areOfOneSeries(name, real))
        && (Spelling.isNear(name, table.name())
            || Spelling.isNear(name.substring(name.lastIndexOf('.') + 1), table.name()));
  }

  private static String shortName(Table table) {
    List<String> names = table.names();
    return names.get(Math.max(0, names.size() - 2));
  }
}
