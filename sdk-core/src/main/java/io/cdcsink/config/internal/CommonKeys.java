package io.cdcsink.config.internal;

import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.FLAG;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.mapOf;

import io.cdcsink.config.ConfigKey;

/** Keys that mean the same under each sink or store that takes them. */
public final class CommonKeys {
  public static final ConfigKey TOMBSTONE_RETENTION =
      new ConfigKey("tombstoneRetention", DURATION, "How long a deleted row's guard is kept.");
  public static final ConfigKey RENAMED =
      new ConfigKey("renamed", mapOf(TEXT), "Tables that were renamed in the source.");
  public static final ConfigKey ACCEPT_EVICTION =
      new ConfigKey("acceptEviction", FLAG, "Runs even if the server may evict keys.");

  private CommonKeys() {}
}
