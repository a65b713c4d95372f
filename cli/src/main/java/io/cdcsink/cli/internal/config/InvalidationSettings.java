package io.cdcsink.cli.internal.config;

import io.cdcsink.redis.RedisInvalidationSink;
import io.cdcsink.sink.Sink;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A {@code redisInvalidation} sink. */
final class InvalidationSettings implements SinkSettings {
  private static final String DEFAULT_KEY = "{table}:{id}";

  @Override
  public String[] tableKeys() {
    return new String[] {"keys"};
  }

  @Override
  public Sink build(Setting destination, String name, Map<String, Section> tables) {
    Section section = destination.section(Access.keysAnd("keys", "acceptMissingOldRows"));
    RedisInvalidationSink.Builder sink =
        Access.redis(
            section,
            RedisInvalidationSink::builder,
            RedisInvalidationSink.Builder::credentials,
            RedisInvalidationSink.Builder::caCertificate);
    destination.run(() -> sink.name(name));
    if (section.optional("acceptMissingOldRows").map(on -> on.as(Scalars::flag)).orElse(false)) {
      sink.acceptMissingOldRows();
    }
    Optional<Setting> shared = section.optional("keys");
    if (tables.isEmpty()) {
      give(shared, sink::keys);
    }
    tables.forEach(
        (table, own) ->
            give(own.optional("keys").or(() -> shared), key -> sink.keysFor(table, key)));
    return sink.build();
  }

  private static void give(Optional<Setting> keys, Consumer<String> rule) {
    if (keys.isEmpty()) {
      rule.accept(DEFAULT_KEY);
    } else if (keys.get().items().isEmpty()) {
      throw keys.get().error("keys needs at least one key, such as \"user:{id}\"");
    } else {
      keys.get().items().forEach(key -> key.give(rule));
    }
  }
}
