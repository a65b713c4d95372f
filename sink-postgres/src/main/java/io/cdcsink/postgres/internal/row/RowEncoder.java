package io.cdcsink.postgres.internal.row;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.RowShape;
import io.cdcsink.internal.shared.SlicedRow;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.postgres.internal.value.RawCell;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Encodes the rows of one shape for one target. Columns are matched once, not for each row. */
final class RowEncoder {
  private final Target target;

  private final List<String> unknownColumns = new ArrayList<>();
  private final List<Field> fields = new ArrayList<>();
  private final BitSet present = new BitSet();
  private final Map<RowWrite.Action, RowWrite.Shape> shapes = new EnumMap<>(RowWrite.Action.class);

  /** A value's place and name in the source's row, and its column in the target. */
  private record Field(int place, String name, Column column, RawCell raw) {}

  RowEncoder(Target target, RowShape rowShape) {
    this.target = target;

    Set<String> names = Set.copyOf(rowShape.columns());
    for (int place = 0; place < names.size(); place++) {
      String name = rowShape.columns().get(place);
      Column column = target.table().columnFor(name, names);
      if (column == null) {
        unknownColumns.add(name);
      } else {
        // A key's text is needed for its guard too.
        RawCell raw =
            target.key().columns().contains(column)
                ? RawCell.NEVER
                : RawCell.of(column, rowShape.schema().types().get(name));
        fields.add(new Field(place, name, column, raw));
        present.set(column.index());
      }
    }
    Target.Constant source = target.sourceColumn();
    if (source != null) {
      if (present.get(source.column().index())) {
        throw new SetupException(
            "The rows for %s have a column %s of their own, which sourceColumn would overwrite. Choose another name, or rename theirs."
                .formatted(target.table().name(), source.column().name()));
      }
      present.set(source.column().index());
    }
    target.key().columns().forEach(column -> present.set(column.index()));
    for (RowWrite.Action action : RowWrite.Action.values()) {
      shapes.put(action, new RowWrite.Shape(target, action, present, new BitSet()));
    }
  }

  RowWrite encode(Change change, Row row, @Nullable SlicedRow sliced) {
    var cells = new RowCells(target.table().columns().size(), sliced);
    for (Field field : fields) {
      if (sliced == null || !cells.copy(field.column, field.place, field.raw)) {
        Object value = sliced == null ? row.get(field.name) : sliced.cell(field.place);
        cells.set(field.column, target.values().cell(change, row, field.name, value, field.column));
      }
    }
    Target.Constant source = target.sourceColumn();
    if (source != null) {
      cells.set(source.column(), source.value());
    }
    for (Column column : target.key().columns()) {
      if (cells.texts()[column.index()] == null) {
        cells.set(column, fromKey(change, column));
      }
    }
    RowWrite.Action action = RowWrite.Action.of(change);
    boolean lacksColumns =
        action == RowWrite.Action.UPSERT && present.cardinality() < cells.texts().length;
    return new RowWrite(
        change,
        requireNonNull(shapes.get(action)),
        cells,
        lacksColumns ? withOldColumns(change) : present,
        unknownColumns,
        change.version().encode(),
        Objects.toString(Guards.micros(change.sourceTime()), null),
        target.key().spell(cells.texts()),
        null);
  }

  private BitSet withOldColumns(Change change) {
    var carried = (BitSet) present.clone();
    Set<String> old = oldRow(change).columns();
    for (String name : old) {
      Column column = target.table().columnFor(name, old);
      if (column != null) {
        carried.set(column.index());
      }
    }
    return carried;
  }

  /** From the old row, which has been through the user's mappings as the stored row has. */
  static Row oldKey(Change change, Target target) {
    Row old = oldRow(change);
    return old.select(
        target.key().columns().stream()
            .map(column -> nameIn(old, target, column))
            .filter(Objects::nonNull)
            .toList());
  }

  private static @Nullable String nameIn(Row row, Target target, Column column) {
    return row.has(column.name())
        ? column.name()
        : row.columns().stream()
            .filter(name -> column.equals(target.table().columnFor(name, row.columns())))
            .findFirst()
            .orElse(null);
  }

  private static Row oldRow(Change change) {
    try {
      Row before = requireNonNullElse(change.before(), Row.empty());
      return before.columns().isEmpty() ? Row.empty() : before;
    } catch (BadChangeException holdsMadeUpValues) {
      return Row.empty();
    }
  }

  private String fromKey(Change change, Column column) {
    Row key = change.key().columns();
    String name = nameIn(key, target, column);
    Target.Constant source = target.sourceColumn();
    int constants = source != null && target.key().columns().contains(source.column()) ? 1 : 0;
    if (name == null && target.key().columns().size() - constants == 1) {
      key = key.columns().isEmpty() ? Row.of(Map.of(column.name(), change.key().id())) : key;
      name = key.columns().iterator().next();
    }
    String text =
        name == null ? null : target.values().cell(change, key, name, key.get(name), column);
    if (text == null) {
      throw new BadChangeException(
          "the change has no value for %s, a key column of %s"
              .formatted(column.name(), target.table().name()));
    }
    return text;
  }
}
