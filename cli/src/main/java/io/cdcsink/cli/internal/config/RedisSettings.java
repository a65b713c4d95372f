package io.cdcsink.cli.internal.config;

import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Sink;
import java.util.Map;

/** A {@code redis} sink. */
final class RedisSettings implements SinkSettings {

  @Override
  public String[] tableKeys() {
    return new String[] {"target"};
  }

  @Override
  public Sink build(Setting destination, String name, Map<String, Section> tables) {
    Section section =
        destination.section(
            Access.keysAnd(
                "target",
                "as",
                "ttl",
                "tombstoneRetention",
                "waitForReplicas",
                "acceptEviction",
                "renamed"));
    RedisSink.Builder sink =
        Access.redis(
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
    if (section.optional("acceptEviction").map(on -> on.as(Scalars::flag)).orElse(false)) {
      sink.acceptEviction();
    }
    section
        .optional("renamed")
        .ifPresent(names -> names.run(() -> names.textEntries().forEach(sink::renamed)));

    section.give("target", sink::target);
    tables.forEach((table, own) -> own.give("target", target -> sink.targetFor(table, target)));
    return sink.build();
  }
}
