package io.cdcsink.redis.internal.invalidation;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.redis.internal.client.OwnKeys;
import java.util.Collection;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which keys to invalidate for the changes of one table, or of all if {@code table} is null. */
public record KeyRule(
    @Nullable String table,
    Function<Change, ? extends Collection<String>> affected,
    Consumer<Change> requireOldValues) {

  public static KeyRule of(@Nullable String table, KeyTemplate template) {
    return new KeyRule(table, template::keys, template::requireOldValues);
  }

  public boolean covers(Change change) {
    return table == null || change.table().isCalled(table);
  }

  public void addKeys(Change change, boolean acceptsMissingOldRows, Set<String> keys) {
    if (!covers(change)) {
      return;
    }
    if (!acceptsMissingOldRows) {
      requireOldValues.accept(change);
    }
    try {
      affected.apply(change).forEach(key -> keys.add(OwnKeys.requireNotOurs(key)));
    } catch (CdcException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new BadChangeException(
          "a key function threw " + e.getClass().getName(), e.getMessage());
    }
  }
}
