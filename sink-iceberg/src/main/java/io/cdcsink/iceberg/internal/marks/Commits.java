package io.cdcsink.iceberg.internal.marks;

import io.cdcsink.iceberg.internal.catalog.Warehouse;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Table;

/** The last commit of each history that this sink has written to since it was opened. */
public final class Commits {
  private final Map<String, CommitId> last = new ConcurrentHashMap<>();
  private final Map<String, CommitId> lost = new ConcurrentHashMap<>();

  /** Keeps a commit that was undone, which the next one would otherwise hide from the marks. */
  public void checkBeforeAppending(String target, Table table) {
    CommitId previous = last.get(target);
    if (previous != null && !previous.isIn(table)) {
      lost.putIfAbsent(target, previous);
    }
  }

  public void add(String target, CommitId commit) {
    last.put(target, commit);
  }

  /** The commit whose presence shows that the history has all that this sink wrote. */
  CommitId witnessOf(String target) {
    return lost.getOrDefault(target, last.getOrDefault(target, new CommitId("gone", 0, 0)));
  }

  void forgetLosses(Warehouse warehouse, Set<String> targets) {
    for (String target : targets) {
      Table table = warehouse.find(target);
      last.compute(target, (same, commit) -> commit != null && commit.isIn(table) ? commit : null);
      lost.remove(target);
    }
  }
}
