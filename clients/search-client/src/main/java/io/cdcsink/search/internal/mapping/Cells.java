package io.cdcsink.search.internal.mapping;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.internal.shared.RowShape;
import io.cdcsink.internal.shared.SlicedRow;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cells of a batch that a mapping must be checked against. Of the cells whose bytes show that
 * they need the same field, only each column's first is decoded and kept. Not thread-safe.
 */
public final class Cells {
  private static final int MAX_EXACT_DIGITS = 15;

  private final List<Cell> cells = new ArrayList<>();
  private final Map<Layout, Column[]> layouts = new HashMap<>();
  private @Nullable Layout lastLayout;
  private Column[] lastColumns = {};

  record Cell(String column, @Nullable Object value, @Nullable ColumnType type) {}

  private record Layout(RowShape shape, List<String> unindexed) {}

  /** A null type is an unknown one. */
  private record Column(String name, @Nullable ColumnType type, boolean indexed, Set<Kind> seen) {}

  /** In one column, all cells of a kind have the same {@link Content}. */
  private enum Kind {
    NULL,
    BOOLEAN,
    SMALL_WHOLE,
    FRACTION,
    WORDS
  }

  /**
   * Adds a row, less its unindexed columns.
   *
   * @throws BadChangeException if a cell cannot be decoded
   */
  public void add(Row row, List<String> unindexed) {
    SlicedRow sliced = SlicedRow.of(row);
    if (sliced == null) {
      Map<String, ColumnType> types = row.schema().types();
      row.toMap()
          .forEach(
              (column, value) -> {
                if (!unindexed.contains(column)) {
                  cells.add(new Cell(column, value, types.get(column)));
                }
              });
      return;
    }
    Column[] columns = columnsOf(new Layout(sliced.shape(), unindexed));
    for (int i = 0; i < columns.length; i++) {
      Column column = columns[i];
      Kind kind =
          column.type != null && column.type.isEncoded()
              ? null
              : kindOf(sliced.bytes(), sliced.cellStart(i), sliced.cellEnd(i));
      if (column.indexed && (kind == null || !column.seen.contains(kind))) {
        cells.add(new Cell(column.name, sliced.cell(i), column.type));
        if (kind != null) {
          column.seen.add(kind);
        }
      }
    }
  }

  List<Cell> all() {
    return cells;
  }

  private Column[] columnsOf(Layout layout) {
    if (!layout.equals(lastLayout)) {
      lastLayout = layout;
      lastColumns = layouts.computeIfAbsent(layout, Cells::plan);
    }
    return lastColumns;
  }

  private static Column[] plan(Layout layout) {
    Map<String, ColumnType> types = layout.shape.schema().types();
    return layout.shape.columns().stream()
        .map(
            name ->
                new Column(
                    name,
                    types.get(name),
                    !layout.unindexed.contains(name),
                    EnumSet.noneOf(Kind.class)))
        .toArray(Column[]::new);
  }

  /** Null if only the decoded value tells which field the cell needs. */
  private static @Nullable Kind kindOf(byte[] json, int start, int end) {
    return switch (json[start]) {
      case 'n' -> Kind.NULL;
      case 't', 'f' -> Kind.BOOLEAN;
      case '"' -> startsAWord(json[start + 1]) ? Kind.WORDS : null;
      case '{', '[' -> null;
      default -> kindOfNumber(json, start, end);
    };
  }

  /** Text that starts so is no date, number, NaN or infinity. */
  private static boolean startsAWord(byte first) {
    int letter = first | 0x20;
    return first < 0 || (letter >= 'a' && letter <= 'z' && letter != 'n' && letter != 'i');
  }

  private static @Nullable Kind kindOfNumber(byte[] json, int start, int end) {
    boolean hasPoint = false;
    for (int i = start; i < end; i++) {
      if (json[i] > '9') {
        return null; // an exponent
      }
      hasPoint |= json[i] == '.';
    }
    return hasPoint ? Kind.FRACTION : end - start <= MAX_EXACT_DIGITS ? Kind.SMALL_WHOLE : null;
  }
}
