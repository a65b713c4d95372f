package io.cdcsink.stores.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.PATH;

import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.config.CheckpointStoreFactory;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Setting;
import io.cdcsink.stores.FileCheckpoints;

/** The {@code file} checkpoint store. */
public final class FileCheckpointsFactory implements CheckpointStoreFactory {
  private static final ConfigKey KEY = new ConfigKey("file", PATH, "Keeps checkpoints in a file.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public CheckpointStore create(Setting settings) {
    return FileCheckpoints.of(settings.path());
  }
}
