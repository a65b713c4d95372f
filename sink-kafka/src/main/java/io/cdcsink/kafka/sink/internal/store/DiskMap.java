package io.cdcsink.kafka.sink.internal.store;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of each topic's last record by key, which takes no heap. A value is overwritten in
 * place if it fits, so the files grow with the keys and not with the changes. Not thread-safe.
 */
public final class DiskMap implements AutoCloseable {
  private static final int SLOT_BYTES = 16; // a hash, and an entry's address
  // An entry is three pairs of ints, then its key and its value.
  private static final int ROOM_AND_TOPIC = 0;
  private static final int LENGTHS = 8;
  private static final int PARTITION = 16;
  private static final int KEY = 24;
  private static final int MOVED = -1;

  /** Where a {@link #scan} begins. No entry has address 0, which marks an empty slot. */
  public static final long START = 8;

  private final Path directory;
  private final MappedFile entries;
  private MappedFile slots;
  private long slotCount = 1 << 16;
  private long size;
  private long end = START;

  /** A key's last record. An empty value stands for a null one. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record Stored(byte[] key, int partition, byte[] value) {}

  public DiskMap(Path directory) {
    this.directory = directory;
    entries = new MappedFile(directory);
    slots = new MappedFile(directory);
    slots.growTo(slotCount * SLOT_BYTES);
  }

  public @Nullable Stored get(int topic, byte[] key) {
    long address = slots.getLong(slotOf(hash(topic, key), topic, key) + 8);
    return address == 0 ? null : read(address);
  }

  public void put(int topic, byte[] key, int partition, byte[] value) {
    if (2 * size >= slotCount) {
      growSlots();
    }
    long hash = hash(topic, key);
    long slot = slotOf(hash, topic, key);
    long address = slots.getLong(slot + 8);
    int needed = key.length + value.length;
    if (address == 0 || high(address + ROOM_AND_TOPIC) < needed) {
      // A value that grew gets half as much again, which bounds the space that it leaves behind.
      int room = (needed + (address == 0 ? 16 : needed / 2) + 7) & ~7;
      entries.growTo(end + KEY + room);
      if (address == 0) {
        size++;
      } else {
        putPair(address + ROOM_AND_TOPIC, high(address + ROOM_AND_TOPIC), MOVED);
      }
      address = end;
      end += KEY + room;
      putPair(address + ROOM_AND_TOPIC, room, topic);
      entries.put(address + KEY, key);
      slots.putLong(slot, hash);
      slots.putLong(slot + 8, address);
    }
    putPair(address + LENGTHS, key.length, value.length);
    putPair(address + PARTITION, partition, 0);
    entries.put(address + KEY + key.length, value);
  }

  /**
   * Visits up to so many of a topic's records, and returns where to go on, or -1 at the end. A
   * record that is replaced between two calls can be visited again. If the visitor answers false,
   * it has replaced the record, and the new one is visited too.
   */
  public long scan(int topic, long from, int limit, Predicate<Stored> visitor) {
    long address = from;
    for (int left = limit; left > 0 && address < end; ) {
      if (low(address + ROOM_AND_TOPIC) == topic) {
        left--;
        if (!visitor.test(read(address))) {
          continue;
        }
      }
      address += KEY + high(address + ROOM_AND_TOPIC);
    }
    return address < end ? address : -1;
  }

  private Stored read(long address) {
    byte[] key = keyAt(address);
    return new Stored(
        key,
        high(address + PARTITION),
        entries.get(address + KEY + key.length, low(address + LENGTHS)));
  }

  private byte[] keyAt(long address) {
    return entries.get(address + KEY, high(address + LENGTHS));
  }

  /** The key's slot, or the empty one where it belongs. */
  private long slotOf(long hash, int topic, byte[] key) {
    for (long index = hash; ; index++) {
      long slot = (index & (slotCount - 1)) * SLOT_BYTES;
      long address = slots.getLong(slot + 8);
      if (address == 0
          || (slots.getLong(slot) == hash
              && low(address + ROOM_AND_TOPIC) == topic
              && Arrays.equals(keyAt(address), key))) {
        return slot;
      }
    }
  }

  private void growSlots() {
    var larger = new MappedFile(directory);
    long count = 4 * slotCount;
    larger.growTo(count * SLOT_BYTES);
    for (long old = 0; old < slotCount * SLOT_BYTES; old += SLOT_BYTES) {
      long address = slots.getLong(old + 8);
      if (address != 0) {
        long hash = slots.getLong(old);
        long slot = (hash & (count - 1)) * SLOT_BYTES;
        while (larger.getLong(slot + 8) != 0) {
          slot = (slot + SLOT_BYTES) % (count * SLOT_BYTES);
        }
        larger.putLong(slot, hash);
        larger.putLong(slot + 8, address);
      }
    }
    slots.close();
    slots = larger;
    slotCount = count;
  }

  private static long hash(int topic, byte[] key) {
    var checksum = new CRC32C();
    checksum.update(key);
    long mixed = (checksum.getValue() | (long) topic << 32) * 0x9E3779B97F4A7C15L;
    return mixed ^ mixed >>> 32;
  }

  private int high(long address) {
    return (int) (entries.getLong(address) >> 32);
  }

  private int low(long address) {
    return (int) entries.getLong(address);
  }

  private void putPair(long address, int high, int low) {
    entries.putLong(address, (long) high << 32 | Integer.toUnsignedLong(low));
  }

  @Override
  public void close() {
    entries.close();
    slots.close();
  }
}
