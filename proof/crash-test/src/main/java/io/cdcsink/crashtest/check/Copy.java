package io.cdcsink.crashtest.check;

import java.util.Map;

/** One destination's copy of the table, read without the sink's client or cdcsink's JSON. */
public interface Copy {
  /** The rows with keys from {@code from} to below {@code to}, as they are now. */
  Map<Integer, Item> read(int from, int to) throws Exception;

  /** All its rows, whatever their keys. */
  long count() throws Exception;
}
