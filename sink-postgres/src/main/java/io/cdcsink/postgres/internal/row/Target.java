package io.cdcsink.postgres.internal.row;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.internal.shared.RowShape;
import io.cdcsink.internal.shared.SlicedRow;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.catalog.RowKey;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.postgres.internal.state.SourceNumber;
import io.cdcsink.postgres.internal.value.SourceValues;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A table as it is written for one source table: by this key, with its guards under this id. */
public final class Target {
  private static final int MAX_ENCODERS = 100;

  private final int id;
  private final SourceNumber number;
  private final @Nullable Constant sourceColumn;
  private final TargetTable table;
  private final RowKey key;
  private final SourceValues values;
  private final CarriedColumns carried = new CarriedColumns();
  private final Map<RowShape, RowEncoder> encoders = new ConcurrentHashMap<>();
  private volatile Map.@Nullable Entry<RowShape, RowEncoder> last;
  private volatile Optional<Guards.Floor> floor = Optional.empty();

  /** A column that has one value in all the source table's rows. */
  record Constant(Column column, String value) {}

  Target(
      int id,
      SourceNumber number,
      TargetTable table,
      RowKey key,
      @Nullable Constant sourceColumn,
      boolean sameTypes) {
    this.number = number;
    this.sourceColumn = sourceColumn;
    this.id = id;
    this.table = table;
    this.key = key;
    values = new SourceValues(table, sameTypes);
  }

  /**
   * Encodes a change for this target.
   *
   * @throws BadChangeException if the target cannot hold the row
   */
  public RowWrite encode(Change change) {
    Row after = change.after();
    Row row =
        after == null
            ? RowEncoder.oldKey(change, this)
            : change.isSoftDelete() ? RowEncoder.oldKey(change, this).mergedOver(after) : after;
    SlicedRow sliced = SlicedRow.of(row);
    RowShape shape =
        sliced != null ? sliced.shape() : new RowShape(List.copyOf(row.columns()), row.schema());
    return encoderFor(shape).encode(change, row, sliced);
  }

  /**
   * An equal schema of another partition replaces the last, so that the next check is quick too.
   */
  @SuppressWarnings("ReferenceEquality")
  private RowEncoder encoderFor(RowShape shape) {
    Map.Entry<RowShape, RowEncoder> known = last;
    if (known != null
        && known.getKey().schema() == shape.schema()
        && known.getKey().equals(shape)) {
      return known.getValue();
    }
    if (encoders.size() >= MAX_ENCODERS) {
      encoders.clear();
    }
    RowEncoder encoder = encoders.computeIfAbsent(shape, first -> new RowEncoder(this, first));
    last = Map.entry(shape, encoder);
    return encoder;
  }

  public int id() {
    return id;
  }

  /** The change's row; for a soft delete, with the columns of its key. */
  public static Row knownColumns(Change change) {
    return change.isSoftDelete()
        ? change.row().mergedOver(requireNonNullElse(change.before(), change.key().columns()))
        : change.row();
  }

  public SourceNumber number() {
    return number;
  }

  @Nullable Constant sourceColumn() {
    return sourceColumn;
  }

  public TargetTable table() {
    return table;
  }

  public RowKey key() {
    return key;
  }

  /** The floor as last read. Each transaction checks that the floor still holds. */
  public Optional<Guards.Floor> floor() {
    return floor;
  }

  public void rememberFloor(Optional<Guards.Floor> read) {
    floor = read;
  }

  public SourceValues values() {
    return values;
  }

  CarriedColumns carried() {
    return carried;
  }
}
