package io.cdcsink.crashtest.check;

import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.TestChange;
import java.util.SplittableRandom;

/**
 * The generator's own record of the source table. Changes are numbered from 1 in the order that the
 * source made them, and 0 stands for "none yet". Immutable.
 */
public final class History {
  private static final int CHANGES_PER_KEY = 40;

  private final int[] keys;
  private final int[] nextOfKey;
  private final int[] firstOfKey;
  private final int[] lastOfKey;

  /** The change that last wrote the row's large column; 0 for a delete. */
  private final int[] bodies;

  public History(int changes, long seed) {
    var random = new SplittableRandom(seed);
    keys = new int[changes + 1];
    nextOfKey = new int[changes + 1];
    bodies = new int[changes + 1];
    firstOfKey = new int[Math.max(1, changes / CHANGES_PER_KEY)];
    lastOfKey = new int[firstOfKey.length];
    for (int change = 1; change <= changes; change++) {
      // Low keys change many times within a batch, and high ones rarely.
      int key = (int) (Math.pow(random.nextDouble(), 2) * firstOfKey.length);
      int previous = lastOfKey[key];
      keys[change] = key;
      lastOfKey[key] = change;
      if (previous == 0) {
        firstOfKey[key] = change;
      } else {
        nextOfKey[previous] = change;
      }
      int dice = isAbsent(previous) ? -1 : random.nextInt(5);
      bodies[change] = dice == 0 ? 0 : dice == 1 && arrivesInOrder(key) ? bodies[previous] : change;
    }
  }

  public int changes() {
    return keys.length - 1;
  }

  /** Keys run from 0 to one below this. */
  public int keys() {
    return firstOfKey.length;
  }

  public int key(int change) {
    return keys[change];
  }

  /** Only such keys get partial updates, which rest on their first deliveries coming in order. */
  public static boolean arrivesInOrder(int key) {
    return key % 2 == 0;
  }

  /** Whether the key has no row after this change. */
  public boolean isAbsent(int change) {
    return bodies[change] == 0;
  }

  /** The key's change after this one, or 0. */
  int next(int key, int change) {
    return change == 0 ? firstOfKey[key] : nextOfKey[change];
  }

  /** The key's last change, or 0. */
  public int last(int key) {
    return lastOfKey[key];
  }

  /** The whole row after a change that is no delete. */
  public Item item(int change) {
    return new Item(keys[change], change, "body \"é\" " + bodies[change]);
  }

  /** The change as Debezium sends it. */
  public SourceRecord record(int change) {
    if (isAbsent(change)) {
      return TestChange.delete(Item.TABLE, keys[change]).at(change).with("rev", change).toRecord();
    }
    return TestChange.update(Item.TABLE, keys[change])
        .at(change)
        .with("rev", change)
        .with("body", bodies[change] == change ? item(change).body() : TestChange.UNCHANGED)
        .toRecord();
  }
}
