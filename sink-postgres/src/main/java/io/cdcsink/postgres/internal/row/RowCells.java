package io.cdcsink.postgres.internal.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.cdcsink.internal.shared.SlicedRow;
import io.cdcsink.postgres.internal.ArrayLiteral;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.value.RawCell;
import org.jspecify.annotations.Nullable;

/** A row's values by target column. Each is converted text, or a range of the record's bytes. */
final class RowCells {
  private final @Nullable SlicedRow sliced;
  private final @Nullable String[] texts;

  /** A start and an end for each column. The end is 0 unless the cell is copied. */
  private final int[] ranges;

  RowCells(int columns, @Nullable SlicedRow sliced) {
    this.sliced = sliced;
    texts = new String[columns];
    ranges = new int[2 * columns];
  }

  /** Takes the record's cell at {@code place} without decoding it, if {@code raw} allows that. */
  boolean copy(Column column, int place, RawCell raw) {
    byte[] time = raw == RawCell.TIMESTAMP ? requireNonNull(sliced).timeCell(place) : null;
    if (time != null) {
      set(column, new String(time, 1, time.length - 2, ISO_8859_1));
      return true;
    }
    int start = requireNonNull(sliced).cellStart(place);
    int end = sliced.cellEnd(place);
    if (!raw.accepts(sliced.bytes(), start, end, column)) {
      return false;
    }
    ranges[2 * column.index()] = start;
    ranges[2 * column.index() + 1] = end;
    return true;
  }

  void set(Column column, @Nullable String text) {
    texts[column.index()] = text;
  }

  @Nullable String[] texts() {
    return texts;
  }

  void appendTo(ArrayLiteral array, int column) {
    int end = ranges[2 * column + 1];
    if (end == 0) {
      array.add(texts[column]);
    } else {
      array.addElement(requireNonNull(sliced).bytes(), ranges[2 * column], end);
    }
  }
}
