package io.cdcsink.differential.schema;

import java.util.List;
import java.util.stream.Stream;

/**
 * A source table as it is at the moment.
 *
 * @param values the columns besides the key and the revision. Migrations change this list.
 */
public record Table(
    String name, List<Column> key, List<Column> values, Identity identity, boolean partitioned) {

  public List<Column> columns() {
    return Stream.of(key, List.of(Column.REVISION), values).flatMap(List::stream).toList();
  }

  public List<Column> largeColumns() {
    return values.stream().filter(Column::large).toList();
  }

  public boolean takesUpdates() {
    return identity != Identity.NOTHING;
  }
}
