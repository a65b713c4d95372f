package io.cdcsink.search.internal.guard;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Revision;
import io.cdcsink.sink.Guard;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The revisions of the sink's own last writes, which spare an update its read. An entry that is
 * outdated, or whose hash is another document's, fails the write's condition and costs a read.
 */
final class RecentWrites {
  private static final int SLOTS_IN_BUCKET = 4;

  // Parallel arrays, so that an entry adds no object but its version. A hash of 0 is a free slot.
  private final long[] hashes;
  private final long[] seqNos;
  private final long[] primaryTerms;
  private final Version[] versions;

  /** The capacity is a power of two. */
  RecentWrites(int capacity) {
    hashes = new long[capacity];
    seqNos = new long[capacity];
    primaryTerms = new long[capacity];
    versions = new Version[capacity];
  }

  /** Never 0. The table is part of the hash, so that another table's document is always read. */
  static long hash(Address address, Table table) {
    long hash = mix(mix(mix(0, table.origin()), table.database()), table.schema());
    hash = mix(mix(mix(hash, table.name()), address.index()), address.id());
    return mix(hash, requireNonNullElse(address.routing(), "")) | 1;
  }

  private static long mix(long start, String text) {
    long hash = start + text.length() + 1;
    for (int i = 0; i < text.length(); i++) {
      hash = Long.rotateLeft((hash ^ text.charAt(i)) * 0x9E3779B97F4A7C15L, 29);
    }
    return (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
  }

  /** Removes the entry too, so that a write which fails or times out leaves nothing to trust. */
  synchronized @Nullable Found take(long hash) {
    int slot = find(hash, hash);
    if (slot < 0) {
      return null;
    }
    hashes[slot] = 0;
    var revision = new Revision(seqNos[slot], primaryTerms[slot]);
    return new Found(revision, 0, new Guard(versions[slot], null, false), Row.empty());
  }

  synchronized void put(long hash, Revision revision, Version version) {
    int free = find(hash, 0);
    int slot = free >= 0 ? free : bucket(hash) + (int) (revision.seqNo() % SLOTS_IN_BUCKET);
    hashes[slot] = hash;
    seqNos[slot] = revision.seqNo();
    primaryTerms[slot] = revision.primaryTerm();
    versions[slot] = version;
  }

  synchronized void clear() {
    Arrays.fill(hashes, 0);
  }

  private int find(long hash, long wanted) {
    int first = bucket(hash);
    for (int slot = first; slot < first + SLOTS_IN_BUCKET; slot++) {
      if (hashes[slot] == wanted) {
        return slot;
      }
    }
    return -1;
  }

  private int bucket(long hash) {
    return (int) (hash >>> 36) & (hashes.length - SLOTS_IN_BUCKET);
  }
}
