package io.cdcsink.crashtest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** The kinds of fault. {@link Injector} does them. */
enum Fault {
  KILL_CONSUMER(12),
  STOP_CONSUMER(4),
  FREEZE_CONSUMER(10),
  LATE_WRITES(8),
  CUT(10),
  DELAY(8),
  LOSE_REPLIES(12),
  SILENCE(5),
  DELETE_CHECKPOINTS(5),
  CHANGE_PIPELINE(2),
  KILL_KAFKA(4),
  KILL_ELASTICSEARCH(3),
  KILL_POSTGRES(6),
  KILL_REDIS(5),
  // These are rare, since each has much of the log read again.
  FLUSH_REDIS(1, "Redis"),
  RESTORE_REDIS(2, "Redis"),
  DELETE_INDEX(1, "Elasticsearch"),
  TRUNCATE_TABLE(1, "PostgreSQL"),
  RESTORE_POSTGRES(1, "PostgreSQL");

  /** The copy that loses rows, if one does. */
  final @Nullable String damagedCopy;

  /** How many of a hundred faults are of this kind. */
  private final int share;

  Fault(int share) {
    this(share, null);
  }

  Fault(int share, @Nullable String damagedCopy) {
    this.share = share;
    this.damagedCopy = damagedCopy;
  }

  /** Each kind once, then more by their shares, in an order that follows from the seed. */
  static List<Fault> plan(int count, long seed) {
    var random = new Random(seed);
    List<Fault> plan = new ArrayList<>();
    while (plan.size() < count) {
      List<Fault> kinds = Arrays.asList(values());
      List<Fault> more = new ArrayList<>();
      kinds.forEach(kind -> more.addAll(Collections.nCopies(kind.share - 1, kind)));
      Collections.shuffle(kinds, random);
      Collections.shuffle(more, random);
      plan.addAll(kinds);
      plan.addAll(more);
    }
    List<Fault> wanted = plan.subList(0, count);
    Collections.shuffle(wanted, random);
    return wanted;
  }
}
