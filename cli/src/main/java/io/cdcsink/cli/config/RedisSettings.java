package io.cdcsink.cli.config;

import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Sink;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** A {@code redis} sink. */
final class RedisSettings implements SinkSettings {
  private static final Pattern NAMES_A_ROW = Pattern.compile("\\{(id}|key\\.)");

  @Override
  public String[] tableKeys() {
    return new String[] {"target"};
  }

  @Override
  public Sink build(Setting destination, String name, Map<String, Section> tables) {
    Section section =
        destination.section(
            RedisAccess.keysAnd("target", "as", "ttl", "tombstoneRetention", "waitForReplicas"));
    RedisSink.Builder sink =
        RedisAccess.read(
            section,
            RedisSink::builder,
            RedisSink.Builder::credentials,
            RedisSink.Builder::caCertificate);
    destination.run(() -> sink.name(name));
    if (section.optional("as").map(as -> as.choice("json", "hash").equals("hash")).orElse(false)) {
      sink.asHash();
    }
    section.give("ttl", text -> sink.ttl(Scalars.duration(text)));
    section.give("tombstoneRetention", text -> sink.tombstoneRetention(Scalars.duration(text)));
    section.give("waitForReplicas", text -> sink.waitForReplicas(Scalars.count(text)));

    Map<String, Naming> own = new HashMap<>();
    tables.forEach((table, settings) -> settings.give("target", text -> own.put(table, key(text))));
    Naming shared =
        section
            .optional("target")
            .map(target -> target.as(RedisSettings::key))
            .orElse(key("{table}"));
    return sink.key(shared.except(own)).build();
  }

  /** A target is the whole key if it has the row's id in it, and else what comes before the id. */
  private static Naming key(String target) {
    Naming whole = Naming.template(target);
    return NAMES_A_ROW.matcher(target.replace("{{", "")).find()
        ? whole
        : Naming.template(target + (target.endsWith(":") ? "{id}" : ":{id}"));
  }
}
