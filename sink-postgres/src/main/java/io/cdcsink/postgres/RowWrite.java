package io.cdcsink.postgres;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One change, encoded for its target. Immutable, and equal only to itself. */
final class RowWrite {
  private final Change change;
  private final Shape shape;
  private final @Nullable String[] cells;
  private final String guardKey;

  enum Action {
    DELETE,
    UPSERT,
    /** Sets some columns of a row that must exist. */
    MERGE
  }

  /**
   * What the writes of one statement have in common.
   *
   * @param columns the indexes of those that have a cell, the key's among them
   */
  record Shape(Mirror mirror, Action action, BitSet columns) {}

  private RowWrite(Change change, Shape shape, @Nullable String[] cells) {
    this.change = change;
    this.shape = shape;
    this.cells = cells;
    guardKey = shape.mirror.guardKey(cells);
  }

  /**
   * Encodes a change, and tells {@code unknown} of each column that the target lacks.
   *
   * @throws BadChangeException if the target cannot hold the row
   */
  static RowWrite of(Change change, Mirror mirror, Consumer<String> unknown) {
    TargetTable table = mirror.table();
    @Nullable String[] cells = new String[table.columns().size()];
    var present = new BitSet(cells.length);
    Row after = change.after();
    Row row = after != null ? after : oldKey(change, mirror);
    row.toMap()
        .forEach(
            (name, value) -> {
              Column column = table.columnFor(name, row.columns());
              if (column == null) {
                unknown.accept(name);
              } else {
                cells[column.index()] = mirror.values().cell(change, row, name, column);
                present.set(column.index());
              }
            });
    for (Column column : mirror.key()) {
      if (cells[column.index()] == null) {
        cells[column.index()] = fromKey(change, mirror, column);
        present.set(column.index());
      }
    }
    Action action =
        after == null ? Action.DELETE : change.isPartial() ? Action.MERGE : Action.UPSERT;
    if (action == Action.UPSERT && present.cardinality() < cells.length) {
      // A field that has left a document becomes null. The target's own columns are left alone.
      Set<String> old = oldRow(change).columns();
      old.stream()
          .map(name -> table.columnFor(name, old))
          .filter(Objects::nonNull)
          .forEach(column -> present.set(column.index()));
    }
    return new RowWrite(change, new Shape(mirror, action, present), cells);
  }

  /** From the old row, which has been through the user's mappings as the stored row has. */
  private static Row oldKey(Change change, Mirror mirror) {
    Row old = oldRow(change);
    return old.select(
        mirror.key().stream().map(c -> nameIn(old, mirror, c)).filter(Objects::nonNull).toList());
  }

  private static @Nullable String nameIn(Row row, Mirror mirror, Column column) {
    return row.has(column.name())
        ? column.name()
        : row.columns().stream()
            .filter(name -> column.equals(mirror.table().columnFor(name, row.columns())))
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

  private static String fromKey(Change change, Mirror mirror, Column column) {
    Row key = change.key().columns();
    String name = nameIn(key, mirror, column);
    if (name == null && mirror.key().size() == 1) {
      key = key.columns().isEmpty() ? Row.of(Map.of(column.name(), change.key().id())) : key;
      name = key.columns().iterator().next();
    }
    String text = name == null ? null : mirror.values().cell(change, key, name, column);
    if (text == null) {
      throw new BadChangeException(
          "the change has no value for %s, a key column of %s"
              .formatted(column.name(), mirror.table().name()));
    }
    return text;
  }

  Change change() {
    return change;
  }

  Shape shape() {
    return shape;
  }

  Mirror mirror() {
    return shape.mirror;
  }

  @Nullable String cell(Column column) {
    return cells[column.index()];
  }

  String guardKey() {
    return guardKey;
  }
}
