package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import org.jspecify.annotations.Nullable;

/** A row's identity, holding on to nothing of its record. */
public record RowId(Table table, String id) {

  public static RowId of(Change change) {
    return new RowId(change.table(), change.key().id());
  }

  /** Scrambled, since the lanes' own maps go by the hash's low bits. */
  int homeLane(int lanes) {
    return ((hashCode() * 0x9E3779B9) >>> 16) % lanes;
  }

  // The table's name alone, so that a row keeps its lane whatever else an envelope says of it.
  @Override
  public int hashCode() {
    return 31 * table.name().hashCode() + id.hashCode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowId that && id.equals(that.id) && table.equals(that.table);
  }
}
