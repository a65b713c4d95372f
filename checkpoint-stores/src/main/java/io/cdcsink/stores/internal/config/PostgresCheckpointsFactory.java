package io.cdcsink.stores.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.either;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.config.CheckpointStoreFactory;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.stores.PostgresCheckpoints;

/** The {@code postgres} checkpoint store. */
public final class PostgresCheckpointsFactory implements CheckpointStoreFactory {
  private static final ConfigKey KEY =
      new ConfigKey(
          "postgres",
          either(TEXT, sectionOf(ConnectionKeys.ALL)),
          "Keeps checkpoints in PostgreSQL.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public CheckpointStore create(Setting settings) {
    if (!settings.isSection()) {
      return settings.as(PostgresCheckpoints::of);
    }
    Section section = settings.section();
    return ConnectionKeys.read(
        section,
        PostgresCheckpoints::of,
        PostgresCheckpoints::withCredentials,
        PostgresCheckpoints::withPassword,
        PostgresCheckpoints::withCaCertificate);
  }
}
