package io.cdcsink.internal.engine.plan;

import io.cdcsink.change.Described;
import io.cdcsink.change.Table;
import io.cdcsink.internal.names.Spelling;
import io.cdcsink.internal.names.UsesNames;
import io.cdcsink.internal.shared.FullNames;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Decides which stage serves a sink, and refuses settings that mistake a document's name. */
public final class StageRoutes {
  /** Stands for the source's tables, which are not known yet. */
  private static final Table ANY_OTHER = Table.named("\0");

  private StageRoutes() {}

  public static boolean getsDocuments(Plan.Route route, SecondStage stage) {
    return stage.documents().stream().anyMatch(name -> !excludes(route, Table.named(name)));
  }

  /** False only if the sink's own filters show that it gets nothing but documents. */
  public static boolean getsTables(Plan.Route route, SecondStage stage) {
    return route.steps().stream()
        .filter(step -> excludes(step, ANY_OTHER) && !step.uses().isEmpty())
        .noneMatch(step -> tablesIn(step.uses()).allMatch(stage.documents()::contains));
  }

  private static boolean excludes(Plan.Route route, Table table) {
    return route.steps().stream().anyMatch(step -> excludes(step, table));
  }

  private static boolean excludes(Step step, Table table) {
    return step instanceof Step.Filter filter && Described.of(filter.keep(), table).equals("false");
  }

  private static Stream<String> tablesIn(List<UsesNames.Use> uses) {
    return uses.stream().flatMap(use -> use.tables().stream()).map(Spelling::bare);
  }

  /** The names to look for in the source's stream, which has no documents. */
  public static List<UsesNames.Use> withoutDocuments(List<UsesNames.Use> uses, SecondStage stage) {
    List<UsesNames.Use> kept = new ArrayList<>();
    for (UsesNames.Use use : uses) {
      List<String> tables =
          use.tables().stream().filter(t -> !stage.documents().contains(Spelling.bare(t))).toList();
      if (use.tables().isEmpty() || !tables.isEmpty()) {
        kept.add(new UsesNames.Use(tables, use.columns(), use.place()));
      }
    }
    return kept;
  }

  /**
   * Throws an IllegalArgumentException for a name that would do nothing.
   *
   * @param own the names in the pipeline's own settings, which apply before the join
   */
  public static void check(List<UsesNames.Use> own, List<Plan.Route> routes, SecondStage stage) {
    tablesIn(own)
        .filter(stage.documents()::contains)
        .findFirst()
        .ifPresent(
            name -> {
              throw new IllegalArgumentException(
                  ("%s is a document, and the pipeline's own settings apply before the join. Move"
                          + " them to its source tables, or to a sink")
                      .formatted(name));
            });
    routes.stream()
        .flatMap(route -> route.steps().stream())
        .flatMap(step -> step.uses().stream())
        .flatMap(use -> use.tables().stream())
        .forEach(name -> checkSpelling(name, stage));
    if (routes.stream().noneMatch(route -> getsDocuments(route, stage))) {
      throw new IllegalArgumentException(
          "No sink gets the documents. Add one of %s to a sink's tables"
              .formatted(stage.documents()));
    }
  }

  private static void checkSpelling(String name, SecondStage stage) {
    boolean isKnown =
        name.endsWith("?")
            || stage.documents().contains(name)
            || stage.tables().stream()
                .anyMatch(table -> FullNames.same(Spelling.bare(table), name));
    for (String document : stage.documents()) {
      if (!isKnown && Spelling.isNear(name, document)) {
        throw new IllegalArgumentException(
            ("No document is named \"%s\". The nearest name is \"%s\". If it is a source table,"
                    + " write it as \"%1$s?\"")
                .formatted(name, document));
      }
    }
  }
}
