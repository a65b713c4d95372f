package io.cdcsink.internal.engine.delivery;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.engine.metrics.ChangeCounts;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A change on its way to one sink, and the partial changes of its key that follow it. The changes
 * that it has replaced are in its {@link ReplacedChanges}.
 *
 * <p>A partial change is not merged over a pending change at once. The pending change may be a
 * stale copy, whose old columns would get past the guard under the newer version. Once the guard
 * has accepted the change, its followers are known to be all that came since, and can go as one.
 */
public final class Pending {
  private final RowId id;
  private Change change;
  private SourceRecord record;
  private long bytes;
  private Receipt receipt;
  private ChangeCounts.Account account;
  private int attempts;
  private @Nullable ReplacedChanges replaced;

  // These lists are empty nearly always, so they start as the shared empty list.
  private List<Pending> followers = List.of();
  private List<DeadLetter.Original> mergedRecords = List.of();

  /** Where the change stands in its {@link Lane}, which alone writes these. */
  boolean inFlight;

  @Nullable Ledger waitingIn;

  Pending(
      RowId id,
      Change change,
      SourceRecord record,
      int bytes,
      Receipt receipt,
      ChangeCounts.Account account) {
    this.id = id;
    this.change = change;
    this.record = record;
    this.bytes = bytes;
    this.receipt = receipt;
    this.account = account;
  }

  RowId id() {
    return id;
  }

  Change change() {
    return change;
  }

  long bytes() {
    return bytes;
  }

  Receipt receipt() {
    return receipt;
  }

  Ledger ledger() {
    return receipt.ledger();
  }

  /** About how many records the run had read before this change. */
  long sequence() {
    return receipt.sequence();
  }

  /** How often writing the change has failed. */
  int attempts() {
    return attempts;
  }

  void setAttempts(int failed) {
    attempts = failed;
  }

  /**
   * Goes on with another form of the change, and takes more of the buffer if that form needs it.
   */
  @SuppressWarnings("ReferenceEquality") // most steps return the change itself
  void reshape(Change shaped) {
    if (shaped != change) {
      change = shaped;
      charge(Math.max(0, Footprint.of(shaped, record) - bytes));
    }
  }

  private void charge(long moreBytes) {
    bytes += moreBytes;
    receipt.load().add(0, moreBytes);
  }

  /** The last follower, or else this change. */
  Pending newest() {
    return followers.isEmpty() ? this : followers.get(followers.size() - 1);
  }

  /**
   * Takes in the key's next change: a partial change follows this one, and any other replaces it.
   */
  void add(Pending newer) {
    if (newer.change.isPartial()) {
      followers = append(followers, newer);
      return;
    }
    absorbFollowersOf(this);
    mergedRecords = List.of();
    become(newer, newer.change);
  }

  /** Stands for a change, and for its followers, that need no write of their own. */
  void absorb(Pending needless, Disposition why) {
    countAsReplaced(needless, why);
    absorbFollowersOf(needless);
  }

  private void absorbFollowersOf(Pending leader) {
    for (Pending follower : leader.followers) {
      absorb(follower, Disposition.SUPERSEDED);
    }
    leader.followers = List.of();
  }

  private void become(Pending newer, Change newChange) {
    countAsReplaced(this, Disposition.SUPERSEDED);
    takeReplacedOf(newer);
    change = newChange;
    record = newer.record;
    bytes = newer.bytes;
    receipt = newer.receipt;
    account = newer.account;
  }

  /** The room of a replaced change goes to other keys, so hot keys can wait for longer. */
  private void countAsReplaced(Pending other, Disposition why) {
    if (replaced == null) {
      replaced = new ReplacedChanges();
    }
    replaced.add(other.receipt, other.account, why, 1);
    receipt.load().add(-1, -other.bytes);
    receipt.load().addReplaced(1);
    takeReplacedOf(other);
  }

  private void takeReplacedOf(Pending other) {
    if (other != this && other.replaced != null) {
      requireNonNull(replaced).addAll(other.replaced);
    }
  }

  /** Detaches the followers and returns the first, with the mergeable followers merged into it. */
  @Nullable Pending takeFollowers(Predicate<Change> mayMerge) {
    if (followers.isEmpty()) {
      return null;
    }
    Pending first = followers.get(0);
    first.followers = new ArrayList<>(followers.subList(1, followers.size()));
    followers = List.of();
    first.mergeFollowers(mayMerge);
    return first;
  }

  /** Merges followers over this change's row while they match, and says whether any did. */
  boolean mergeFollowers(Predicate<Change> mayMerge) {
    int count = 0;
    while (count < followers.size()
        && mayMerge.test(followers.get(count).change)
        && merge(followers.get(count))) {
      count++;
    }
    if (count > 0) {
      followers.subList(0, count).clear();
    }
    return count > 0;
  }

  private boolean merge(Pending follower) {
    if (change.after() == null || change.isSoftDelete() || follower.change.isSoftDelete()) {
      return false;
    }
    Change merged;
    try {
      merged = follower.change.mergedOver(change);
    } catch (BadChangeException undecodable) {
      return false; // sent alone, the follower fails alone
    }
    // A dead letter would need every record of a merged change, so they keep their room.
    long keptBytes = bytes;
    mergedRecords = append(mergedRecords, original());
    become(follower, merged);
    charge(keptBytes);
    return true;
  }

  private static <T> List<T> append(List<T> list, T item) {
    List<T> longer = list.isEmpty() ? new ArrayList<>(2) : list;
    longer.add(item);
    return longer;
  }

  private DeadLetter.Original original() {
    return new DeadLetter.Original(ledger().partition(), record);
  }

  List<DeadLetter.Original> originals() {
    return Stream.concat(mergedRecords.stream(), Stream.of(original())).toList();
  }

  /** Whether every partition that waited for this change has gone to another owner. */
  boolean isOrphan() {
    return ledger().isDropped()
        && (replaced == null || replaced.areAllOrphans())
        && followers.stream().allMatch(Pending::isOrphan);
  }

  /** Ends the change, with its followers and all that it replaced. Called exactly once. */
  void settle(Disposition disposition) {
    receipt.load().add(-1, -bytes);
    receipt.settle(account, disposition, 1);
    if (replaced != null) {
      replaced.settle(disposition);
    }
    for (int i = 0; i < followers.size(); i++) {
      followers.get(i).settle(disposition);
    }
  }
}
