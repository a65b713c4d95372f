package io.cdcsink.internal.marks;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One sink's mark for one partition that this run owns. Thread-safe.
 *
 * <p>The mark is stored twice. The <em>claim</em> is written after the rows, so the rows survive
 * whatever it survives. The <em>proof</em> follows once a check has shown that nothing was lost
 * before the claim. Only the lower of the two is trusted. Both are read before either is written,
 * so a write can hide a loss in one of them, and the next read finds it in the other.
 */
public final class PartitionMark {
  private static final int MAX_TABLES = 1_000;

  /** Tells this owner's marks from the marks of the partition's other owners. */
  final String writer;

  private final String pipeline;
  private final String id;
  // The first and the last change applied to each table since the mark, to become its witnesses.
  private final Map<Table, Change> first = new ConcurrentHashMap<>();
  private final Map<Table, Change> last = new ConcurrentHashMap<>();

  volatile Mark mark = Mark.BEGINNING;
  volatile String generation = "";
  volatile String note;

  /** Where a round found the destination to have gone back to. */
  volatile @Nullable Mark fellTo;

  /** {@code reference} is what {@link #reference()} gave, or a new id. */
  PartitionMark(String pipeline, String reference, String writer) {
    String[] parts = reference.split(" ", 2);
    this.pipeline = pipeline;
    this.writer = writer;
    id = parts[0];
    note = parts.length > 1 ? parts[1] : "";
  }

  /** The text by which a checkpoint refers to this mark. */
  public String reference() {
    return note.isEmpty() ? id : id + " " + note;
  }

  /** The mark as it was last stored, with both its claim and its proof. */
  public Mark mark() {
    return mark;
  }

  public void applied(Change change) {
    Table table = change.table();
    if (last.replace(table, change) == null && last.size() < MAX_TABLES) {
      first.putIfAbsent(table, change);
      last.put(table, change);
    }
  }

  /** Oldest first within each table. */
  List<Change> recentChanges() {
    List<Change> changes = new ArrayList<>(first.values());
    changes.addAll(last.values());
    return changes;
  }

  void forget(List<Change> marked) {
    for (Change change : marked) {
      first.remove(change.table(), change);
      last.remove(change.table(), change);
    }
  }

  String claimName() {
    return pipeline + "/" + id + "/claim";
  }

  String proofName() {
    return pipeline + "/" + id + "/proof";
  }

  /** Whether another owner has written one of its marks, which must all be there. */
  boolean hasOtherWriterIn(List<Map<String, String>> parts) {
    return parts.stream()
        .flatMap(part -> Stream.of(part.get(claimName()), part.get(proofName())))
        .anyMatch(text -> !Mark.writerOf(text).equals(writer));
  }

  /**
   * The loss that this former owner saw, if its own writes have landed late and hidden that loss
   * from the next owner. Both marks must be there.
   */
  @Nullable Mark lossHiddenFrom(PartitionMark next, List<Map<String, String>> parts) {
    return id.equals(next.id) && !hasOtherWriterIn(parts) ? fellTo : null;
  }

  /** The lowest claim or proof in any part; null if a part lacks one. */
  @Nullable Mark lowestIn(List<Map<String, String>> parts) {
    Mark lowest = null;
    for (Map<String, String> part : parts) {
      for (String name : List.of(proofName(), claimName())) {
        Mark stored = Mark.fromJson(part.get(name));
        if (stored == null) {
          return null;
        }
        lowest = lowest == null || stored.offset() < lowest.offset() ? stored : lowest;
      }
    }
    return lowest;
  }
}
