package io.cdcsink.internal.tools;

import static java.util.Objects.deepEquals;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.names.UsesNames;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Hides the columns that any sink redacts or drops, and leaves the row otherwise as it is. A sink
 * may rename a column first, so its mappings are run aside, and a hidden value is traced back to
 * where it came from.
 */
public final class Redactions implements UnaryOperator<Change> {
  private static final String DROPPED = "(dropped)";

  private final List<List<Step>> mappingsBySink;

  /** {@code earlier} are the pipeline's steps, if the changes have not been through them. */
  Redactions(List<Step> earlier, List<Plan.Route> routes) {
    mappingsBySink =
        routes.stream()
            .map(route -> Stream.concat(earlier.stream(), route.steps().stream()))
            .map(steps -> steps.filter(Step.Mapping.class::isInstance).toList())
            .filter(mappings -> mappings.stream().anyMatch(Redactions::hides))
            .toList();
  }

  private static boolean hides(Step step) {
    return step.uses().stream().anyMatch(UsesNames.Use::hides);
  }

  public boolean hidesNothing() {
    return mappingsBySink.isEmpty();
  }

  public boolean appliesTo(Table table) {
    return mappingsBySink.stream()
        .flatMap(List::stream)
        .flatMap(step -> step.uses().stream())
        .anyMatch(use -> use.hides() && use.appliesTo(table));
  }

  @Override
  public Change apply(Change change) {
    Row before = change.before();
    if (change.after() == null) {
      return before == null ? change : change.toBuilder().before(hide(change)).build();
    }
    Change.Builder shown = change.toBuilder().after(hide(change.toBuilder().before(null).build()));
    if (before != null) {
      // An old row may be only a part of what the table had.
      Change.Builder old = change.toBuilder().before(null).after(before);
      shown.before(hide(old.completeness(Completeness.PARTIAL).build()));
    }
    return shown.build();
  }

  /** Takes a change with one row, and gives that row. */
  private Row hide(Change alone) {
    Row shown = alone.row();
    for (List<Step> mappings : mappingsBySink) {
      Change current = alone;
      for (Step step : mappings) {
        // Filters are left out, so a mapping may throw on a change that it was never meant for.
        Change next = hides(step) ? step.apply(current) : Shaped.by(step::apply, current).change();
        next = requireNonNullElse(next, current);
        shown = hides(step) ? withTokens(shown, alone.row(), current.row(), next.row()) : shown;
        current = next;
      }
    }
    return shown;
  }

  /** Puts what made {@code redacted} of {@code plain} into the source's columns. */
  private static Row withTokens(Row shown, Row source, Row plain, Row redacted) {
    Row hidden = shown;
    for (String column : plain.columns()) {
      Object value = plain.get(column);
      if (!deepEquals(value, redacted.get(column))) {
        boolean moved = !deepEquals(value, source.get(column));
        for (String origin : source.columns()) {
          if (origin.equals(column) || (moved && deepEquals(value, source.get(origin)))) {
            hidden = hidden.with(origin, requireNonNullElse(redacted.get(column), DROPPED));
          }
        }
      }
    }
    return hidden;
  }
}
