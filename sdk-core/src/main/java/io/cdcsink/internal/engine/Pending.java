package io.cdcsink.internal.engine;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.DeadLetter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A change on its way to a sink, with the receipts of all the changes that it stands for. */
final class Pending {
  final RowId id;
  Change change;
  boolean inFlight;
  int attempts;

  /** The ledger that counts this as waiting, from its first hold to its end. */
  @Nullable Ledger waitingIn;

  private Receipt own;
  // Both are empty nearly always, so they start as the shared empty list.
  private List<Receipt> merged = List.of();
  private List<Receipt> riders = List.of();
  private long bytes;

  Pending(RowId id, Change change, Receipt receipt) {
    this.id = id;
    this.change = change;
    this.own = receipt;
    this.bytes = receipt.bytes();
  }

  long bytes() {
    return bytes;
  }

  Ledger ledger() {
    return own.ledger();
  }

  long sequence() {
    return own.sequence();
  }

  /** A partial change cannot take a delete's place: it would merge into the deleted row. */
  boolean canBeReplacedBy(Change newer) {
    return !inFlight && (!newer.isPartial() || change.operation().isUpsert());
  }

  /** Becomes the newer change; a partial one is merged over this one's row. */
  void replaceBy(Change newer, Receipt receipt) {
    Row older = change.after();
    if (newer.isPartial() && older != null) {
      change =
          newer.toBuilder()
              .after(newer.row().mergedOver(older))
              .partial(change.isPartial())
              .build();
      own.giveWay(Fate.SUPERSEDED);
      merged = append(merged, own);
      bytes += receipt.bytes();
    } else {
      change = newer;
      yieldAllTo(this);
      bytes = receipt.bytes();
    }
    own = receipt;
  }

  /** Hands this change's receipts to one that makes it needless. */
  void yieldAllTo(Pending successor) {
    if (successor != this) {
      riders.forEach(rider -> successor.carry(rider, Fate.SUPERSEDED));
    }
    merged.forEach(receipt -> successor.carry(receipt, Fate.SUPERSEDED));
    merged = List.of();
    successor.carry(own, Fate.SUPERSEDED);
  }

  /** Takes on the receipt of a change that is dropped in favour of this one. */
  void carry(Receipt receipt, Fate fate) {
    receipt.giveWay(fate);
    receipt.forgetRecord();
    riders = append(riders, receipt);
  }

  private static List<Receipt> append(List<Receipt> receipts, Receipt receipt) {
    List<Receipt> longer = receipts.isEmpty() ? new ArrayList<>(2) : receipts;
    longer.add(receipt);
    return longer;
  }

  List<DeadLetter.Original> originals() {
    return Stream.concat(merged.stream(), Stream.of(own))
        .map(receipt -> requireNonNull(receipt.original()))
        .toList();
  }

  /** Whether every partition that waited for it has gone to another owner. */
  boolean isOrphan() {
    return ledger().isDropped()
        && Stream.concat(merged.stream(), riders.stream()).allMatch(r -> r.ledger().isDropped());
  }

  void settle(Fate fate) {
    own.settle(fate);
    merged.forEach(receipt -> receipt.settle(fate));
    riders.forEach(receipt -> receipt.settle(fate));
  }
}
