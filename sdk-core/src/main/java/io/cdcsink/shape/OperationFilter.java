package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import java.util.List;
import java.util.stream.Stream;

/** See {@link Filters#operations}. */
record OperationFilter(List<Operation> wanted) implements NamingFilter {
  @Override
  public boolean test(Change change) {
    return wanted.contains(change.operation());
  }

  @Override
  public List<Use> uses() {
    return List.of();
  }

  /**
   * Truncates do not count, since to filter them out is the way past one that cannot be applied.
   */
  @Override
  public String describe(Table table) {
    List<Operation> ofRows =
        Stream.of(Operation.values()).filter(o -> o != Operation.TRUNCATE).toList();
    List<String> kept = ofRows.stream().filter(wanted::contains).map(Enum::name).sorted().toList();
    return kept.isEmpty() ? "false" : kept.size() == ofRows.size() ? "true" : "operations " + kept;
  }
}
