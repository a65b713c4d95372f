package io.cdcsink.internal.shared;

import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import java.util.AbstractMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row inside a joined document. It is a map like any other nested object, and also knows its
 * columns' types, so that they survive a sink's shaping of the document.
 */
public final class JoinedRow extends AbstractMap<String, @Nullable Object> {
  private final Row row;

  public JoinedRow(Row row) {
    this.row = row;
  }

  public Schema schema() {
    return row.schema();
  }

  @Override
  public @Nullable Object get(@Nullable Object column) {
    return row.toMap().get(column);
  }

  @Override
  public Set<Entry<String, @Nullable Object>> entrySet() {
    return row.toMap().entrySet();
  }
}
