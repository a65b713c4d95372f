package io.cdcsink.search.internal.index;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns that get no field, its arrays that are nested, and its ingest pipeline if it
 * has one.
 */
public record TableOptions(List<String> unindexed, List<String> nested, @Nullable String pipeline) {
  public static final TableOptions NONE = new TableOptions(List.of(), List.of(), null);
}
