package io.cdcsink.config;

import io.cdcsink.checkpoint.CheckpointStore;

/** A kind of checkpoint store, for {@code checkpoints}. */
public interface CheckpointStoreFactory extends ConfigFactory {

  /** Makes the store from the value under {@link #key}. */
  CheckpointStore create(Setting settings);
}
