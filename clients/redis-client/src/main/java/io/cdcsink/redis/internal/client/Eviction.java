package io.cdcsink.redis.internal.client;

import io.cdcsink.failure.SetupException;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Stops if Redis may evict keys that must last, unless the user has accepted that. */
public final class Eviction {
  private static final Logger log = LoggerFactory.getLogger(Eviction.class);
  private static final Pattern POLICY = Pattern.compile("maxmemory_policy:([a-z-]+)");
  private static final Pattern NO_LIMIT = Pattern.compile("(?m)^maxmemory:0$");

  private final String what;
  private final Predicate<String> risky;
  private final boolean accepted;
  private volatile boolean isUnknown;
  private volatile boolean takesAnyKey;

  /** {@code risky} says whether a policy can evict {@code what}. */
  public Eviction(String what, Predicate<String> risky, boolean accepted) {
    this.what = what;
    this.risky = risky;
    this.accepted = accepted;
  }

  /** Whether the policy also evicts keys that have no TTL. */
  public static boolean takesAnyKey(String policy) {
    return policy.startsWith("allkeys");
  }

  /** Whether any key may be missing with the user's consent, as of the last {@link #check}. */
  public boolean excusesMissingKeys() {
    return accepted && (isUnknown || takesAnyKey);
  }

  /** Cheap enough to repeat, since the policy can be changed on a running server. */
  public Mono<Void> check(Session session) {
    return Flux.defer(() -> isUnknown ? Flux.empty() : policies(session))
        .collectList()
        .doOnNext(policies -> takesAnyKey = policies.stream().anyMatch(Eviction::takesAnyKey))
        .flatMapIterable(policies -> policies)
        .filter(policy -> !accepted && risky.test(policy))
        .flatMap(policy -> Mono.error(refusal(policy)))
        .then();
  }

  private Flux<String> policies(Session session) {
    return session
        .primaries()
        .flatMap(node -> node.info("memory"))
        .filter(info -> !NO_LIMIT.matcher(info).find())
        .concatMapIterable(info -> POLICY.matcher(info).results().map(m -> m.group(1)).toList())
        .onErrorResume(
            RedisFailures::isDenied,
            denied -> {
              isUnknown = true;
              log.warn(
                  "Cannot tell whether Redis can evict {}. Allow this user the command INFO.",
                  what);
              return Mono.empty();
            });
  }

  private SetupException refusal(String policy) {
    return new SetupException(
        ("Redis has maxmemory-policy %s, so when it is full it can evict %s. Set maxmemory-policy"
                + " to noeviction, or accept that with acceptEviction.")
            .formatted(policy, what));
  }
}
