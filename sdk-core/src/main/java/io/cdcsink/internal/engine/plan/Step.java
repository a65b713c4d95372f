package io.cdcsink.internal.engine.plan;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.names.UsesNames;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A user's filter or mapping. */
@FunctionalInterface
public interface Step {

  /** The change to go on with, or null to drop it. */
  @Nullable Change apply(Change change);

  static Step filter(Predicate<Change> keep) {
    return new Filter(keep);
  }

  static Step map(UnaryOperator<Change> mapping) {
    return new Mapping(mapping);
  }

  /** The tables and columns that it is known to name. */
  default List<UsesNames.Use> uses() {
    return List.of();
  }

  /** A step that never alters a change. */
  record Filter(Predicate<Change> keep) implements Step {
    @Override
    public @Nullable Change apply(Change change) {
      return keep.test(change) ? change : null;
    }

    @Override
    public List<UsesNames.Use> uses() {
      return UsesNames.usesOf(keep);
    }
  }

  /** A step that never drops a change, and may not alter its identity. */
  record Mapping(UnaryOperator<Change> mapping) implements Step {
    @Override
    public Change apply(Change change) {
      Change mapped = mapping.apply(change);
      if (mapped == null) {
        throw new BadChangeException("a mapping returned null. Use a filter to drop a change");
      }
      if (!mapped.table().equals(change.table())
          || !mapped.key().equals(change.key())
          || !mapped.version().equals(change.version())) {
        throw new SetupException(
            "A mapping altered a change's table, key or version. Choose targets and ids on the sink.");
      }
      return mapped;
    }

    @Override
    public List<UsesNames.Use> uses() {
      return UsesNames.usesOf(mapping);
    }
  }

  /** Applies the steps in order, until one drops the change. */
  static @Nullable Change applyAll(List<Step> steps, Change change) {
    Change current = change;
    for (int i = 0; i < steps.size() && current != null; i++) {
      current = steps.get(i).apply(current);
    }
    return current;
  }
}
