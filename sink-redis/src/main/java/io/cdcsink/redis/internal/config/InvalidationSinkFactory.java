package io.cdcsink.redis.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.FLAG;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.redis.RedisInvalidationSink;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The {@code redisInvalidation} sink. */
public final class InvalidationSinkFactory implements SinkFactory {
  private static final String DEFAULT_KEY = "{table}:{id}";
  private static final ConfigKey KEYS =
      new ConfigKey("keys", listOf(TEXT), "The templates of the Redis keys to delete.");
  private static final ConfigKey KEY =
      new ConfigKey(
          "redisInvalidation",
          sectionOf(
              ConnectionKeys.ALL,
              KEYS,
              new ConfigKey(
                  "acceptMissingOldRows",
                  FLAG,
                  "Goes on when a change lacks an old value that a key needs.")),
          "Deletes the cached keys of each changed row.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public List<ConfigKey> tableKeys() {
    return List.of(KEYS);
  }

  @Override
  public Sink create(Setting settings, String name, Map<String, Section> tables) {
    Section section = settings.section();
    RedisInvalidationSink.Builder sink =
        ConnectionKeys.read(
                section,
                RedisInvalidationSink::builder,
                RedisInvalidationSink.Builder::credentials,
                (builder, password) -> builder.credentials("default", password),
                RedisInvalidationSink.Builder::caCertificate)
            .name(name);
    if (section.isOn("acceptMissingOldRows")) {
      sink.acceptMissingOldRows();
    }
    Optional<Setting> shared = section.optional("keys");
    if (tables.isEmpty()) {
      readKeys(shared, sink::keys);
    }
    tables.forEach(
        (table, own) ->
            readKeys(own.optional("keys").or(() -> shared), key -> sink.keysFor(table, key)));
    return sink.build();
  }

  private static void readKeys(Optional<Setting> keys, Consumer<String> rule) {
    if (keys.isEmpty()) {
      rule.accept(DEFAULT_KEY);
    } else if (keys.get().items().isEmpty()) {
      throw keys.get().error("keys needs at least one key, such as \"user:{id}\"");
    } else {
      keys.get().items().forEach(key -> key.run(() -> rule.accept(key.text())));
    }
  }
}
