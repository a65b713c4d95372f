package io.cdcsink.internal.tools;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.marks.Sweeps;
import java.util.List;
import java.util.stream.LongStream;

/** A pipeline's record of the rows that sweeps have removed. Its methods block. Immutable. */
public final class SweptRows {
  public static final int MAX_KEYS = Sweeps.MAX_KEYS;
  public static final SweptRows NONE = new SweptRows(Sweeps.NONE);

  final Sweeps sweeps;

  SweptRows(Sweeps sweeps) {
    this.sweeps = sweeps;
  }

  /** The record in the pipeline's checkpoint store, if it has a store. */
  public static SweptRows inStore(PipelineView pipeline) {
    CheckpointStore store = pipeline.checkpointStore();
    return store == null
        ? NONE
        : new SweptRows(requireNonNull(Sweeps.peek(store, pipeline.name()).block()));
  }

  /** The keys are given as their {@link #hash}es. */
  public static SweptRows of(Table table, Version snapshot, LongStream keys) {
    return new SweptRows(Sweeps.of(table, snapshot, keys));
  }

  public static long hash(Key key) {
    return Sweeps.hash(key);
  }

  public SweptRows plus(SweptRows other) {
    return new SweptRows(sweeps.plus(other.sweeps));
  }

  public long size() {
    return sweeps.size();
  }

  public boolean covers(Change change) {
    return sweeps.covers(change);
  }

  /**
   * False if a running pipeline has locked the store. Its next start fills the store from the
   * sinks.
   */
  public boolean addToStore(PipelineView pipeline) {
    CheckpointStore store = pipeline.checkpointStore();
    if (store == null) {
      return false;
    }
    try {
      store.open().then(sweeps.shareWith(List.of(Sweeps.Place.in(store, pipeline.name())))).block();
      return true;
    } catch (SetupException locked) {
      return false;
    } finally {
      store.close().onErrorComplete().block();
    }
  }
}
