package io.cdcsink.redis.internal.client;

import io.lettuce.core.ScriptOutputType;
import java.util.List;
import reactor.core.publisher.Mono;

/** The checks made at the start, so that a wrong set-up does not wait for the first change. */
public final class Checks {
  /** A key that is never left behind. */
  public static final String PROBE_KEY = "probe";

  private static final Script PROBE = Script.of(Checks.class, "probe.lua");

  private Checks() {}

  /** Fails unless scripts may run these commands on our keys, on a server that takes writes. */
  public static Mono<Void> scriptsMayRun(Session session, List<String> commands) {
    byte[] key = OwnKeys.named(PROBE_KEY);
    // The script may be cached, and then running it would not show that EVAL is allowed.
    return session
        .commands()
        .eval("return 1", ScriptOutputType.INTEGER, key)
        .then(PROBE.run(session, List.of(key), commands.stream().map(Script::argument).toList()))
        .then();
  }
}
