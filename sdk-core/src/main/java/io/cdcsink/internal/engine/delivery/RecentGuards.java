package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.sink.Guard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The versions that a sink has acknowledged lately, which is what {@code dedupe()} remembers. It is
 * bounded in bytes, and forgets its oldest block of keys first.
 */
final class RecentGuards {
  private static final int FIRST_BLOCK_BYTES = 2 << 10;
  private static final int LARGEST_BLOCK_BYTES = 14 << 20;
  private static final long MAX_BYTES = 32 << 20;
  private static final int MAX_TABLES = 10_000;

  private final List<GuardBlock> newestFirst = new ArrayList<>();
  private final Map<Table, Integer> tables = new HashMap<>();

  /** The key's guard. It may be left out if it is below the change that has {@code version}. */
  @Nullable Guard get(RowId id, Version version) {
    Integer table = tables.get(id.table());
    Guard guard = null;
    for (int i = 0; table != null && guard == null && i < newestFirst.size(); i++) {
      // Versions mostly rise, and each block that is passed over saves a cache miss.
      GuardBlock block = newestFirst.get(i);
      guard = block.isAllBelow(version) ? null : block.get(table, id.id());
    }
    return guard;
  }

  void put(RowId id, Guard guard) {
    if (tables.size() > MAX_TABLES) {
      clear();
    }
    int table = tables.computeIfAbsent(id.table(), first -> tables.size());
    if (newestFirst.isEmpty() || !newestFirst.get(0).put(table, id.id(), guard)) {
      addBlock(GuardBlock.sizeOf(id.id(), guard.version())).put(table, id.id(), guard);
    }
  }

  /** Blocks start small, since most streams have few keys. */
  private GuardBlock addBlock(int atLeast) {
    long size = newestFirst.isEmpty() ? FIRST_BLOCK_BYTES : 10 * newestFirst.get(0).bytes();
    var block = new GuardBlock(Math.max(atLeast, (int) Math.min(size, LARGEST_BLOCK_BYTES)));
    while (!newestFirst.isEmpty()
        && newestFirst.stream().mapToLong(GuardBlock::bytes).sum() + block.bytes() > MAX_BYTES) {
      newestFirst.remove(newestFirst.size() - 1);
    }
    newestFirst.add(0, block);
    return block;
  }

  void clear() {
    newestFirst.clear();
    tables.clear();
  }
}
