package io.cdcsink.redis.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.COUNT;
import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.choice;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.config.internal.CommonKeys;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;

/** The {@code redis} sink. */
public final class RedisSinkFactory implements SinkFactory {
  private static final ConfigKey KEY =
      new ConfigKey(
          "redis",
          sectionOf(
              ConnectionKeys.ALL,
              new ConfigKey("target", TEXT, "The template of a row's Redis key."),
              new ConfigKey("as", choice("json", "hash"), "How a row is stored."),
              new ConfigKey("ttl", DURATION, "How long a row lives after its last write."),
              CommonKeys.TOMBSTONE_RETENTION,
              new ConfigKey("waitForReplicas", COUNT, "The replicas that must have a write."),
              CommonKeys.ACCEPT_EVICTION,
              CommonKeys.RENAMED),
          "Keeps each row under a Redis key.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public List<ConfigKey> tableKeys() {
    return List.of(new ConfigKey("target", TEXT, "The template of this table's Redis keys."));
  }

  @Override
  public Sink create(Setting settings, String name, Map<String, Section> tables) {
    Section section = settings.section();
    RedisSink.Builder sink =
        ConnectionKeys.read(
                section,
                RedisSink::builder,
                RedisSink.Builder::credentials,
                (builder, password) -> builder.credentials("default", password),
                RedisSink.Builder::caCertificate)
            .name(name);
    if (section.optional("as").map(Setting::choice).orElse("json").equals("hash")) {
      sink.asHash();
    }
    section.read("ttl", Setting::duration, sink::ttl);
    section.read("tombstoneRetention", Setting::duration, sink::tombstoneRetention);
    section.read("waitForReplicas", Setting::count, sink::waitForReplicas);
    if (section.isOn("acceptEviction")) {
      sink.acceptEviction();
    }
    section.read("renamed", Setting::textEntries, names -> names.forEach(sink::renamed));
    section.read("target", Setting::text, sink::target);
    tables.forEach(
        (table, own) -> own.read("target", Setting::text, target -> sink.targetFor(table, target)));
    return sink.build();
  }
}
