package io.cdcsink.internal.shared;

import io.cdcsink.change.Row;
import org.jspecify.annotations.Nullable;

/**
 * A row whose cells are still ranges of its record's bytes, so that a sink can plan once for each
 * {@link RowShape} and then copy. A cell is valid JSON as the producer wrote it: a string keeps its
 * quotes and escapes, and a column of an encoded type is not decoded.
 */
public interface SlicedRow {
  /** Takes bytes, as {@code ByteArrayOutputStream::write} does. */
  @FunctionalInterface
  interface Output {
    void write(byte[] bytes, int from, int length);
  }

  /** Null if the row has been decoded or mapped, or if it repeats a column's name. */
  static @Nullable SlicedRow of(Row row) {
    return row instanceof SlicedRow sliced && !sliced.repeatsAColumn() ? sliced : null;
  }

  /** Writes any row's {@link Row#toJson()}, with no copy in between if the row is sliced. */
  static void writeJson(Row row, Output out) {
    if (row instanceof SlicedRow sliced) {
      sliced.writeJson(out);
    } else {
      byte[] json = row.toJson();
      out.write(json, 0, json.length);
    }
  }

  /** Writes the bytes of {@link Row#toJson()}. If it throws, some may have been written. */
  void writeJson(Output out);

  boolean repeatsAColumn();

  RowShape shape();

  /** The array that holds the cells. The caller must not change it. */
  byte[] bytes();

  /** Where the cell starts in {@link #bytes()}, for an index into {@link RowShape#columns()}. */
  int cellStart(int column);

  /** The position after the cell's last byte. */
  int cellEnd(int column);

  /**
   * The JSON string of a date or timestamp that is encoded as a number; null if it needs {@link
   * #cell}.
   */
  byte @Nullable [] timeCell(int column);

  /** The cell's decoded value, as {@link Row#get} gives it. No other cell is decoded. */
  @Nullable Object cell(int column);
}
