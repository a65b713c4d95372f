package io.cdcsink.search.internal.index;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's columns that get no field, and its ingest pipeline if it has one. */
public record TableOptions(List<String> unindexed, @Nullable String pipeline) {
  public static final TableOptions NONE = new TableOptions(List.of(), null);
}
