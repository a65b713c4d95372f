package io.cdcsink.documents.internal.store;

import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** A store's entries. A key is text whose characters are bytes, from 0 to 255. Blocks. */
public interface Transaction {
  /** A read stops once its values have this many bytes. */
  int READ_BYTES = 4 << 20;

  /** The values of the first keys, at least one, in order. An absent key gives null. */
  List<byte @Nullable []> get(List<String> keys);

  /** For each range, its keys in order. Once there are {@code limit} in all, the rest are cut. */
  List<List<String>> keys(List<Range> ranges, int limit);

  /** How many keys the ranges have, up to the limit. */
  long count(List<Range> ranges, int limit);

  /** A null value removes its key. */
  void write(SortedMap<String, byte @Nullable []> entries);
}
