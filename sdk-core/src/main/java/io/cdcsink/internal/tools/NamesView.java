package io.cdcsink.internal.tools;

import io.cdcsink.change.Change;
import io.cdcsink.internal.names.CheckedFormat;
import java.util.List;

/** The checks that a run makes of the tables and columns that its pipeline names. Blocks. */
public record NamesView(PipelineView pipeline) {
  /**
   * Why a run would stop at its start, for each name that the source's catalog shows to be wrong.
   */
  public List<String> wrongTables() {
    return pipeline.format() instanceof CheckedFormat names ? names.wrongTables() : List.of();
  }

  /** Throws as decoding does, for a change that was read from the source database. */
  public void check(Change change) {
    if (pipeline.format() instanceof CheckedFormat names) {
      names.check(change);
    }
  }

  /** The tables that neither the catalog nor any record so far has shown. */
  public List<String> unseenTables() {
    return pipeline.format() instanceof CheckedFormat names ? names.unseenTables() : List.of();
  }
}
