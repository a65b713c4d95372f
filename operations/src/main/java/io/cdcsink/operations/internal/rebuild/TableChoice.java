package io.cdcsink.operations.internal.rebuild;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Replacement;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Which tables a rebuild covers. Each live target must have exactly one new target. */
public final class TableChoice {
  private TableChoice() {}

  /** {@code names} are the user's, and none means all the tables. */
  public static List<Table> of(List<Table> all, List<String> names, Replacement replacement) {
    for (String name : names) {
      if (all.stream().noneMatch(table -> table.isCalled(name))) {
        throw new IllegalArgumentException(
            "The sink gets no table %s, only %s".formatted(name, all));
      }
    }
    if (all.isEmpty()) {
      throw new SetupException("The log has no row for this sink, so there is nothing to rebuild.");
    }
    Set<String> swapped =
        all.stream()
            .filter(table -> names.isEmpty() || names.stream().anyMatch(table::isCalled))
            .map(replacement::liveTarget)
            .collect(toSet());
    // Tables that share a target are swapped together.
    List<Table> chosen =
        all.stream()
            .filter(table -> liveTarget(table, replacement).filter(swapped::contains).isPresent())
            .toList();
    Set<String> fresh = chosen.stream().map(replacement::newTarget).collect(toSet());
    long pairs =
        chosen.stream()
            .map(table -> List.of(replacement.liveTarget(table), replacement.newTarget(table)))
            .distinct()
            .count();
    if (pairs != fresh.size() || pairs != swapped.size()) {
      throw new IllegalArgumentException(
          "The sink writes %s to %d targets, and the new name gives %d. Choose one table with --table, or give a template such as {table}_v2"
              .formatted(chosen, swapped.size(), fresh.size()));
    }
    all.stream()
        .flatMap(table -> liveTarget(table, replacement).stream())
        .filter(fresh::contains)
        .findAny()
        .ifPresent(
            taken -> {
              throw new IllegalArgumentException(
                  "The sink writes to %s now. Rebuild into a new name".formatted(taken));
            });
    return chosen;
  }

  /** Those of the other tables whose rows a swap of the chosen tables would take away. */
  public static List<Table> sharingTargets(
      Collection<Table> others, List<Table> chosen, Replacement replacement) {
    Set<String> swapped = chosen.stream().map(replacement::liveTarget).collect(toSet());
    return others.stream()
        .filter(table -> liveTarget(table, replacement).filter(swapped::contains).isPresent())
        .distinct()
        .toList();
  }

  private static Optional<String> liveTarget(Table table, Replacement replacement) {
    try {
      return Optional.of(replacement.liveTarget(table));
    } catch (SetupException hasManyTargets) {
      return Optional.empty();
    }
  }
}
