package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Version;
import io.cdcsink.sink.Guard;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Guards by key, in a fixed number of bytes. It is two arrays and not a map, because the garbage
 * collector spent a fifth of a pipeline's CPU on moving a map's entries.
 */
final class GuardBlock {
  private static final int NO_TIME = -1;
  private static final int BYTES_PER_SLOT = 64;

  /** The entries, end to end: a table, an id, a time, whether it is deleted, and a version. */
  private final ByteBuffer entries;

  /** A key's hash, above the place of its entry plus one; 0 if free. At most 3/4 are taken. */
  private final long[] slots;

  private int usedBytes;
  private int usedSlots;

  /** No entry has a higher version. Null if there is none, or they are of several schemes. */
  private @Nullable Version highest;

  GuardBlock(int bytes) {
    entries = ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    slots = new long[bytes / BYTES_PER_SLOT];
  }

  static int sizeOf(String id, Version version) {
    return 5 * Integer.BYTES
        + 1
        + Character.BYTES * (id.length() + version.scheme().length())
        + Long.BYTES * (2 + version.parts().length);
  }

  long bytes() {
    return entries.capacity() + (long) Long.BYTES * slots.length;
  }

  boolean isAllBelow(Version version) {
    return highest != null && isOrdered(highest, version);
  }

  private static boolean isOrdered(Version lower, Version higher) {
    return lower.isComparableTo(higher) && lower.compareTo(higher) < 0;
  }

  @Nullable Guard get(int table, String id) {
    // Finding the slot leaves the buffer's position just after the entry's id.
    if (slots[slotOf(table, id)] == 0) {
      return null;
    }
    long seconds = entries.getLong();
    int nanos = entries.getInt();
    boolean deleted = entries.get() != 0;
    return new Guard(
        getVersion(), nanos == NO_TIME ? null : Instant.ofEpochSecond(seconds, nanos), deleted);
  }

  /** Returns false if there is no room. */
  boolean put(int table, String id, Guard guard) {
    Version version = guard.version();
    if (usedBytes + sizeOf(id, version) > entries.capacity() || usedSlots >= slots.length * 3 / 4) {
      return false;
    }
    if (usedBytes == 0 || isAllBelow(version)) {
      highest = version;
    } else if (highest != null && !highest.isComparableTo(version)) {
      highest = null;
    }
    int slot = slotOf(table, id);
    usedSlots += slots[slot] == 0 ? 1 : 0;
    slots[slot] = ((long) hash(table, id) << Integer.SIZE) | (usedBytes + 1);
    entries.position(usedBytes).putInt(table);
    putText(id);
    Instant time = guard.sourceTime();
    entries
        .putLong(time == null ? 0 : time.getEpochSecond())
        .putInt(time == null ? NO_TIME : time.getNano())
        .put((byte) (guard.deleted() ? 1 : 0));
    putVersion(version);
    usedBytes = entries.position();
    return true;
  }

  /** The key's slot, or the free one that it would take. */
  private int slotOf(int table, String id) {
    int hash = hash(table, id);
    int slot = (int) ((Integer.toUnsignedLong(hash) * slots.length) >>> Integer.SIZE);
    while (slots[slot] != 0
        && !((int) (slots[slot] >>> Integer.SIZE) == hash && isOf(slots[slot], table, id))) {
      slot = slot + 1 < slots.length ? slot + 1 : 0;
    }
    return slot;
  }

  private boolean isOf(long slot, int table, String id) {
    return entries.position((int) slot - 1).getInt() == table && getText().equals(id);
  }

  private static int hash(int table, String id) {
    return (id.hashCode() + table * 0x85EBCA6B) * 0x9E3779B9;
  }

  private void putVersion(Version version) {
    long[] parts = version.parts();
    entries.putInt(parts.length);
    for (long part : parts) {
      entries.putLong(part);
    }
    putText(version.scheme());
    entries.putLong(version.epoch());
  }

  private Version getVersion() {
    var parts = new long[entries.getInt()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = entries.getLong();
    }
    return Version.of(getText(), parts).inEpoch(entries.getLong());
  }

  private void putText(String text) {
    entries.putInt(text.length());
    for (int i = 0; i < text.length(); i++) {
      entries.putChar(text.charAt(i));
    }
  }

  private String getText() {
    var text = new char[entries.getInt()];
    for (int i = 0; i < text.length; i++) {
      text[i] = entries.getChar();
    }
    return new String(text);
  }
}
