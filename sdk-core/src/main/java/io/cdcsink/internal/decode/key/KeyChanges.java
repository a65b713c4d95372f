package io.cdcsink.internal.decode.key;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.internal.decode.record.NumberKey;
import io.cdcsink.internal.decode.version.ChangeIds;
import java.util.List;
import java.util.Set;

/**
 * A change of key is a delete and an insert at one place in the log. The two can meet on one row:
 * under a declared key, or where the destination holds {@code User7} and {@code user7} equal. So
 * the insert ranks just above the delete.
 */
public final class KeyChanges {
  /** The schemes whose producers can give the two one version. */
  private static final Set<String> SHARING = Set.of("pg", "mssql", "scn", "v");

  private KeyChanges() {}

  /** An update as the delete of its old key and the insert of its new one. */
  public static List<Change> split(Change update, Key oldKey, Key newKey) {
    return List.of(
        update.toBuilder().operation(Operation.DELETE).key(oldKey).build(),
        raise(update.toBuilder().operation(Operation.INSERT).key(newKey).before(null).build()));
  }

  /**
   * Ranks a change that may be the second half of one that its producer split. Most producers do
   * not mark it, so that is any insert whose key could be taken for another.
   */
  public static Change rank(Change change, boolean keyIsDeclared) {
    return change.operation() == Operation.INSERT
            && SHARING.contains(change.version().scheme())
            && (keyIsDeclared
                || !isWholeNumber(change.key())
                || Header.find(change.headers(), "__debezium.oldkey") != null)
        ? raise(change)
        : change;
  }

  private static boolean isWholeNumber(Key key) {
    if (key.columns() instanceof NumberKey) {
      return true;
    }
    var values = key.columns().toMap().values();
    return values.size() == 1 && values.iterator().next() instanceof Long;
  }

  /** By 0, which leaves it below the delete that a null value after it stands for. */
  private static Change raise(Change insert) {
    return ChangeIds.keeping(insert, insert.version().followedBy(0));
  }
}
