package io.cdcsink.documents.internal.definition;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.names.ColumnSetting;
import io.cdcsink.internal.names.UsesNames;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.shape.Filters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stops at a row that shows a definition's column name to be wrong, and says where it stands. */
public final class DefinitionCheck implements Step {
  private final List<Check> checks = new ArrayList<>();
  private final PerTable<List<Check>> checksOf;
  private final List<Step> earlierSteps;

  private record Check(Part part, ColumnNames columns, String place) {}

  /** {@code earlierSteps} shape the rows before this step sees them. */
  public DefinitionCheck(Definition definition, List<Step> earlierSteps) {
    this.earlierSteps = earlierSteps;
    for (Part part : definition.parts()) {
      add(part, part, ColumnSetting.COLUMNS, part.shape.columns());
      if (part.parent != null) {
        add(part, part, ColumnSetting.JOIN, part.shape.ownColumns());
        add(part, part.parent, ColumnSetting.JOIN, part.shape.parentColumns());
      }
    }
    checksOf =
        new PerTable<>(table -> checks.stream().filter(c -> table.isCalled(c.part.table)).toList());
  }

  private void add(Part setIn, Part about, ColumnSetting setting, Shape.@Nullable Names names) {
    if (names != null) {
      checks.add(new Check(about, new ColumnNames(setting, names.written()), place(setIn, names)));
    }
  }

  private static String place(Part part, Shape.Names names) {
    return (names.place().isEmpty() ? "In document " : names.place() + ": in ") + part.path();
  }

  /** The filter that keeps the definition's tables, and has their names checked. */
  public static Step tablesOf(Definition definition) {
    return Step.filter(
        Filters.tables(
            definition.parts().stream()
                .flatMap(part -> part.shape.table().written().stream())
                .distinct()
                .toArray(String[]::new)));
  }

  @Override
  public Change apply(Change change) {
    for (Check check : checksOf.get(change.table())) {
      try {
        check.columns.check(change, true);
      } catch (SetupException wrongName) {
        throw new SetupException(check.place + ", " + wrongName.getMessage(), wrongName);
      }
    }
    return change;
  }

  /**
   * Lets the log vouch for a column that the first rows lack. The log shows rows before any
   * shaping, so it cannot vouch for a join column that an earlier step may take away.
   */
  @Override
  public List<UsesNames.Use> uses() {
    List<UsesNames.Use> uses = new ArrayList<>();
    for (Check check : checks) {
      Shape.Names table = check.part.shape.table();
      boolean canVouch = check.columns.setting() == ColumnSetting.COLUMNS || !mayBeRemoved(check);
      uses.add(new UsesNames.Use(table.written(), canVouch ? check.columns : null, table.place()));
    }
    return uses;
  }

  private boolean mayBeRemoved(Check check) {
    for (Step step : earlierSteps) {
      for (UsesNames.Use use : step.uses()) {
        ColumnNames shaped = use.columns();
        if (shaped != null
            && (shaped.setting() == ColumnSetting.SELECT
                || !Collections.disjoint(shaped.columns(), check.columns.columns()))) {
          return true;
        }
      }
    }
    return false;
  }
}
