package io.cdcsink.internal.engine.delivery;

import io.cdcsink.internal.engine.metrics.ChangeCounts;
import io.cdcsink.internal.engine.metrics.Disposition;
import java.util.ArrayList;
import java.util.List;

/**
 * The changes that one {@link Pending} stands for besides its own, as counts. They are finished
 * only when that change is. Each count holds back the earliest page that it has a change from.
 */
final class ReplacedChanges {
  private final List<Count> counts = new ArrayList<>(2);

  private static final class Count {
    final ChangeCounts.Account account;
    final Disposition disposition;
    Receipt earliest;
    int changes;

    Count(Receipt earliest, ChangeCounts.Account account, Disposition disposition) {
      this.earliest = earliest;
      this.account = account;
      this.disposition = disposition;
    }
  }

  void add(Receipt receipt, ChangeCounts.Account account, Disposition disposition, int changes) {
    Count count = find(receipt, account, disposition);
    if (receipt.sequence() < count.earliest.sequence()) {
      count.earliest.moveTo(receipt, count.changes);
      count.earliest = receipt;
    } else {
      receipt.moveTo(count.earliest, changes);
    }
    count.changes += changes;
  }

  private Count find(Receipt receipt, ChangeCounts.Account account, Disposition disposition) {
    for (Count count : counts) {
      if (count.account == account
          && count.disposition == disposition
          && count.earliest.ledger() == receipt.ledger()) {
        return count;
      }
    }
    var count = new Count(receipt, account, disposition);
    counts.add(count);
    return count;
  }

  void addAll(ReplacedChanges others) {
    others.counts.forEach(c -> add(c.earliest, c.account, c.disposition, c.changes));
  }

  boolean areAllOrphans() {
    return counts.stream().allMatch(count -> count.earliest.ledger().isDropped());
  }

  /** Each change keeps its own disposition, unless the change that replaced it is unfinished. */
  void settle(Disposition ofReplacement) {
    for (Count count : counts) {
      count.earliest.load().addReplaced(-count.changes);
      count.earliest.settle(
          count.account,
          ofReplacement == Disposition.UNFINISHED ? ofReplacement : count.disposition,
          count.changes);
    }
  }
}
