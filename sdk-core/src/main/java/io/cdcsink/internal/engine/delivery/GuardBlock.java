package io.cdcsink.internal.engine.delivery;

import static io.cdcsink.internal.shared.Versions.isBefore;

import io.cdcsink.change.Version;
import io.cdcsink.sink.Guard;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Guards by key, in a fixed number of bytes. It is two arrays and not a map, because the garbage
 * collector spent a fifth of a pipeline's CPU on moving a map's entries.
 */
final class GuardBlock {
  private static final int NO_TIME = -1;
  private static final int BYTES_PER_SLOT = 64;
  private static final int CHARS_PER_WORD = Long.BYTES / Character.BYTES;

  // The words of an entry. The id, the version's parts and its scheme follow these.
  private static final int TABLE_AND_ID_LENGTH = 0;
  private static final int SECONDS = 1;
  private static final int NANOS_AND_DELETED = 2;
  private static final int EPOCH = 3;
  private static final int PARTS_AND_SCHEME_LENGTH = 4;
  private static final int ID = 5;

  /** Not a ByteBuffer, each of whose calls is a large piece of code for the JIT to compile. */
  private final long[] entries;

  /** A key's hash, above the place of its entry plus one; 0 if free. At most 3/4 are taken. */
  private final long[] slots;

  private int usedWords;
  private int usedSlots;

  /** No entry has a higher version. Null if there is none, or they are of several schemes. */
  private @Nullable Version highest;

  GuardBlock(int bytes) {
    entries = new long[bytes / Long.BYTES];
    slots = new long[bytes / BYTES_PER_SLOT];
  }

  static int sizeOf(String id, Version version) {
    return Long.BYTES * words(id, version.parts(), version.scheme());
  }

  private static int words(String id, long[] parts, String scheme) {
    return ID + words(id.length()) + parts.length + words(scheme.length());
  }

  private static int words(int chars) {
    return (chars + CHARS_PER_WORD - 1) / CHARS_PER_WORD;
  }

  long bytes() {
    return (long) Long.BYTES * (entries.length + slots.length);
  }

  boolean isAllBelow(Version version) {
    return isBefore(highest, version);
  }

  @Nullable Guard get(int table, String id) {
    int entry = low(slots[slotOf(table, id)]) - 1;
    if (entry < 0) {
      return null;
    }
    int partsAt = entry + ID + words(id.length());
    int schemeAt = partsAt + high(entries[entry + PARTS_AND_SCHEME_LENGTH]);
    String scheme = text(schemeAt, low(entries[entry + PARTS_AND_SCHEME_LENGTH]));
    int nanos = high(entries[entry + NANOS_AND_DELETED]);
    return new Guard(
        Version.of(scheme, Arrays.copyOfRange(entries, partsAt, schemeAt))
            .inEpoch(entries[entry + EPOCH]),
        nanos == NO_TIME ? null : Instant.ofEpochSecond(entries[entry + SECONDS], nanos),
        low(entries[entry + NANOS_AND_DELETED]) != 0);
  }

  /** Returns false if there is no room. */
  boolean put(int table, String id, Guard guard) {
    Version version = guard.version();
    long[] parts = version.parts();
    int entry = usedWords;
    if (entry + words(id, parts, version.scheme()) > entries.length
        || usedSlots >= slots.length * 3 / 4) {
      return false;
    }
    if (entry == 0 || isAllBelow(version)) {
      highest = version;
    } else if (highest != null && !highest.isComparableTo(version)) {
      highest = null;
    }
    int slot = slotOf(table, id);
    usedSlots += slots[slot] == 0 ? 1 : 0;
    slots[slot] = pair(hash(table, id), entry + 1);

    Instant time = guard.sourceTime();
    entries[entry + TABLE_AND_ID_LENGTH] = pair(table, id.length());
    entries[entry + SECONDS] = time == null ? 0 : time.getEpochSecond();
    entries[entry + NANOS_AND_DELETED] =
        pair(time == null ? NO_TIME : time.getNano(), guard.deleted() ? 1 : 0);
    entries[entry + EPOCH] = version.epoch();
    entries[entry + PARTS_AND_SCHEME_LENGTH] = pair(parts.length, version.scheme().length());
    int partsAt = putText(entry + ID, id);
    System.arraycopy(parts, 0, entries, partsAt, parts.length);
    usedWords = putText(partsAt + parts.length, version.scheme());
    return true;
  }

  /** The key's slot, or the free one that it would take. */
  private int slotOf(int table, String id) {
    int hash = hash(table, id);
    int slot = (int) ((Integer.toUnsignedLong(hash) * slots.length) >>> Integer.SIZE);
    while (slots[slot] != 0
        && !(high(slots[slot]) == hash && isOf(low(slots[slot]) - 1, table, id))) {
      slot = slot + 1 < slots.length ? slot + 1 : 0;
    }
    return slot;
  }

  private boolean isOf(int entry, int table, String id) {
    return entries[entry + TABLE_AND_ID_LENGTH] == pair(table, id.length())
        && text(entry + ID, id.length()).equals(id);
  }

  private static int hash(int table, String id) {
    return (id.hashCode() + table * 0x85EBCA6B) * 0x9E3779B9;
  }

  /** Into words that are still 0. Returns the place after them. */
  private int putText(int at, String text) {
    for (int i = 0; i < text.length(); i++) {
      entries[at + i / CHARS_PER_WORD] |= (long) text.charAt(i) << shiftOf(i);
    }
    return at + words(text.length());
  }

  private String text(int at, int length) {
    var text = new char[length];
    for (int i = 0; i < length; i++) {
      text[i] = (char) (entries[at + i / CHARS_PER_WORD] >>> shiftOf(i));
    }
    return new String(text);
  }

  private static int shiftOf(int character) {
    return (character % CHARS_PER_WORD) * Character.SIZE;
  }

  private static long pair(int high, int low) {
    return ((long) high << Integer.SIZE) | low;
  }

  private static int high(long pair) {
    return (int) (pair >> Integer.SIZE);
  }

  private static int low(long pair) {
    return (int) pair;
  }
}
