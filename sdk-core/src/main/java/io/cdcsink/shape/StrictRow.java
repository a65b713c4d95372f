package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A partial change's row, on which a column that was not sent cannot pass for null. */
final class StrictRow extends Row {
  private final Row row;

  private StrictRow(Row row) {
    this.row = row;
  }

  static Row after(Change change) {
    return change.isPartial() ? new StrictRow(change.row()) : change.row();
  }

  @Override
  public Map<String, @Nullable Object> toMap() {
    return new AbstractMap<>() {
      @Override
      public Set<Entry<String, @Nullable Object>> entrySet() {
        return row.toMap().entrySet();
      }

      @Override
      public @Nullable Object get(Object column) {
        if (!row.toMap().containsKey(column)) {
          throw new BadChangeException(
              "the change is partial and lacks column %s, which a mapping reads. Have the source send whole rows (REPLICA IDENTITY FULL)"
                  .formatted(column));
        }
        return row.toMap().get(column);
      }
    };
  }

  @Override
  public Schema schema() {
    return row.schema();
  }
}
