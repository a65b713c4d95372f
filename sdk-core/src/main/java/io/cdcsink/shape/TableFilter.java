package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.internal.names.Spelling;
import io.cdcsink.internal.shared.PerTable;
import java.util.List;

/** See {@link Filters#tables}. */
final class TableFilter implements NamingFilter {
  private final List<String> names;
  private final PerTable<Boolean> isWanted;

  TableFilter(List<String> names) {
    this.names = names;
    isWanted = new PerTable<>(t -> names.stream().map(Spelling::bare).anyMatch(t::isCalled));
  }

  List<String> names() {
    return names;
  }

  boolean keeps(Table table) {
    return isWanted.get(table);
  }

  @Override
  public boolean test(Change change) {
    return keeps(change.table());
  }

  @Override
  public List<Use> uses() {
    return List.of(new Use(names, null));
  }

  @Override
  public String describe(Table table) {
    return String.valueOf(keeps(table));
  }
}
