package io.cdcsink.stores.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.either;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.config.CheckpointStoreFactory;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.internal.CommonKeys;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.stores.RedisCheckpoints;

/** The {@code redis} checkpoint store. */
public final class RedisCheckpointsFactory implements CheckpointStoreFactory {
  private static final ConfigKey KEY =
      new ConfigKey(
          "redis",
          either(TEXT, sectionOf(ConnectionKeys.ALL, CommonKeys.ACCEPT_EVICTION)),
          "Keeps checkpoints in Redis.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public CheckpointStore create(Setting settings) {
    if (!settings.isSection()) {
      return settings.as(RedisCheckpoints::of);
    }
    Section section = settings.section();
    RedisCheckpoints store =
        ConnectionKeys.read(
            section,
            RedisCheckpoints::of,
            RedisCheckpoints::withCredentials,
            (redis, password) -> redis.withCredentials("default", password),
            RedisCheckpoints::withCaCertificate);
    return section.isOn("acceptEviction") ? store.acceptEviction() : store;
  }
}
