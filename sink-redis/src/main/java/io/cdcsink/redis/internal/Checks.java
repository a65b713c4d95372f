package io.cdcsink.redis.internal;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.ScriptOutputType;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** What is checked at the start, so that a wrong set-up does not wait for the first change. */
public final class Checks {
  /** A key that is never left behind. */
  public static final String PROBE_KEY = "probe";

  private static final Logger log = LoggerFactory.getLogger(Checks.class);
  private static final Pattern POLICY = Pattern.compile("maxmemory_policy:([a-z-]+)");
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

  /** Warns if a primary's eviction policy is one that puts {@code what} at risk. */
  public static Mono<Void> warnOfEviction(Session session, Predicate<String> risky, String what) {
    return session
        .primaries()
        .concatMap(node -> node.info("memory"))
        .concatMapIterable(info -> POLICY.matcher(info).results().map(m -> m.group(1)).toList())
        .filter(risky)
        .distinct()
        .doOnNext(
            policy ->
                log.warn(
                    "Redis has maxmemory-policy {}, so when it is full it can evict {}. Set"
                        + " maxmemory-policy to noeviction.",
                    policy,
                    what))
        .then()
        .doOnError(
            RedisCommandExecutionException.class,
            denied ->
                log.warn(
                    "Cannot tell whether Redis can evict {}. Allow this user the command INFO.",
                    what))
        .onErrorComplete(RedisCommandExecutionException.class);
  }
}
