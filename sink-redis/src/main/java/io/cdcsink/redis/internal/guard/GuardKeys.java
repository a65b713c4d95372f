package io.cdcsink.redis.internal.guard;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cdcsink.redis.internal.client.OwnKeys;
import io.lettuce.core.cluster.SlotHash;
import java.util.Arrays;

/**
 * Names guards, floors and marks. Each name holds a hash tag that picks its slot. The row's key
 * cannot serve as that tag, since it may hold braces of its own.
 */
public final class GuardKeys {
  /** Matches every guard of a row. */
  public static final String PATTERN = OwnKeys.PREFIX + "g{*";

  public static final String PATTERN_WITH_FLOORS = OwnKeys.PREFIX + "[gt]{*";

  private static final String[] TAGS = tags();
  private static final byte[][] PREFIXES =
      Arrays.stream(TAGS).map(tag -> OwnKeys.named("g{" + tag + "}")).toArray(byte[][]::new);

  private GuardKeys() {}

  /** For each slot, the lowest number in base 36 that hashes to it. Stored names rest on this. */
  private static String[] tags() {
    var tags = new String[SlotHash.SLOT_COUNT];
    for (int number = 0, missing = tags.length; missing > 0; number++) {
      String tag = Integer.toString(number, 36);
      int slot = SlotHash.getSlot(tag.getBytes(ISO_8859_1));
      if (tags[slot] == null) {
        tags[slot] = tag;
        missing--;
      }
    }
    return tags;
  }

  /** The same on one server as on a Cluster, so that data can move from one to the other. */
  public static byte[] guardOf(byte[] row) {
    byte[] prefix = PREFIXES[SlotHash.getSlot(row)];
    byte[] guard = Arrays.copyOf(prefix, prefix.length + row.length);
    System.arraycopy(row, 0, guard, prefix.length, row.length);
    return guard;
  }

  public static byte[] rowOf(byte[] guard) {
    return Arrays.copyOfRange(guard, new String(guard, ISO_8859_1).indexOf('}') + 1, guard.length);
  }

  public static byte[] markOf(String name, int slot) {
    return OwnKeys.named("m{" + TAGS[slot] + "}" + name);
  }

  /**
   * A truncated table has a floor in every slot, so that a write can check the floor atomically.
   */
  public static byte[] floorOf(String owner, int slot) {
    return OwnKeys.named("t{" + TAGS[slot] + "}" + owner);
  }
}
