package io.cdcsink.redis.internal.write;

import io.cdcsink.redis.internal.client.Eviction;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How long each kind of key lives after its last write, in milliseconds. 0 is for ever. */
public record Expiry(long row, long guard, long tombstone) {
  /** As long as Kafka keeps records by default. */
  private static final Duration GUARD_OUTLIVES_ROW = Duration.ofDays(7);

  public static Expiry of(@Nullable Duration ttl, @Nullable Duration retention) {
    if (ttl == null) {
      return new Expiry(0, 0, retention == null ? 0 : retention.toMillis());
    }
    long guard = ttl.plus(Objects.requireNonNullElse(retention, GUARD_OUTLIVES_ROW)).toMillis();
    return new Expiry(ttl.toMillis(), guard, retention == null ? guard : retention.toMillis());
  }

  public boolean letsGuardsBeEvictedBy(String policy) {
    return Eviction.takesAnyKey(policy) || (policy.startsWith("volatile") && tombstone > 0);
  }
}
