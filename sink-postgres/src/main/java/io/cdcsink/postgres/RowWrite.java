package io.cdcsink.postgres;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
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
  private static final BitSet NONE = new BitSet(0);

  private final Change change;
  private final Shape shape;
  private final @Nullable String[] cells;
  private final BitSet carried;
  private final String version;
  private final String guardKey;
  private final @Nullable String spelling;

  enum Action {
    DELETE,
    UPSERT,
    /** Sets some columns of a row that must exist. */
    MERGE,
    /**
     * The same for an insert, which is the second half of a change of key. A row under the old
     * spelling is not its own: changes to that may still be on their way in another lane.
     */
    MERGE_INSERT;

    static Action of(Change change) {
      if (change.after() == null) {
        return DELETE;
      }
      if (!change.isPartial()) {
        return UPSERT;
      }
      return change.operation() == Operation.INSERT && change.completeness() == Completeness.PARTIAL
          ? MERGE_INSERT
          : MERGE;
    }
  }

  /**
   * What the writes of one statement have in common.
   *
   * @param columns the indexes of those that are set to their cells, the key's among them
   * @param defaults the indexes of those that are set to their defaults
   */
  record Shape(Mirror mirror, Action action, BitSet columns, BitSet defaults) {}

  private RowWrite(
      Change change,
      Shape shape,
      @Nullable String[] cells,
      BitSet carried,
      String guardKey,
      @Nullable String spelling) {
    this.change = change;
    this.shape = shape;
    this.cells = cells;
    this.carried = carried;
    this.guardKey = guardKey;
    this.spelling = spelling;
    version = change.version().encode();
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
    for (Column column : mirror.key().columns()) {
      if (cells[column.index()] == null) {
        cells[column.index()] = fromKey(change, mirror, column);
        present.set(column.index());
      }
    }
    Action action = Action.of(change);
    BitSet carried = present;
    if (action == Action.UPSERT && present.cardinality() < cells.length) {
      carried = (BitSet) present.clone();
      Set<String> old = oldRow(change).columns();
      old.stream()
          .map(name -> table.columnFor(name, old))
          .filter(Objects::nonNull)
          .mapToInt(Column::index)
          .forEach(carried::set);
    }
    var shape = new Shape(mirror, action, present, NONE);
    return new RowWrite(change, shape, cells, carried, mirror.key().spell(cells), null);
  }

  /** This write under the key that stands for all of its key's spellings. */
  RowWrite guardedBy(String canonicalKey) {
    return canonicalKey.equals(guardKey)
        ? this
        : new RowWrite(change, shape, cells, carried, canonicalKey, guardKey);
  }

  /** From the old row, which has been through the user's mappings as the stored row has. */
  private static Row oldKey(Change change, Mirror mirror) {
    Row old = oldRow(change);
    return old.select(
        mirror.key().columns().stream()
            .map(c -> nameIn(old, mirror, c))
            .filter(Objects::nonNull)
            .toList());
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
    if (name == null && mirror.key().columns().size() == 1) {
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

  /** The indexes of the columns that the change shows the stream to have, in its old row too. */
  BitSet carried() {
    return carried;
  }

  /** As it is stored. */
  String version() {
    return version;
  }

  String guardKey() {
    return guardKey;
  }

  /** The key as the change has it; null if that is {@link #guardKey()}. */
  @Nullable String spelling() {
    return spelling;
  }
}
