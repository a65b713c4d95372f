package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.decode.version.Arrival;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Staging;
import java.time.Duration;
import java.time.Instant;

/** Tells an ordinary stale change from signs that versions have lost their meaning (G5). */
public record Staleness(Duration tolerance) implements Staging.VersionCheck {

  @Override
  public void check(Change change, Guard stored) {
    compare(change, stored);
  }

  /**
   * Below 0 if the change is older than the guard, and 0 if it is a replay.
   *
   * @throws SetupException if their schemes differ, their order is unknown, or the source's log has
   *     started over
   */
  int compare(Change change, Guard guard) {
    if (!change.version().isComparableTo(guard.version())) {
      throw new SetupException(
          ("Versions of two schemes met on one key of %s: the copy has %s and the change has %s. If the"
                  + " stream's format changed on purpose, declare a new epoch at the source time of that"
                  + " change (newEpochAt, or epochs in YAML).")
              .formatted(change.table(), guard.version(), change.version()));
    }
    if (Arrival.isInDoubt(change.version(), guard.version())) {
      throw new SetupException(
          ("Two changes to one key of %s have no known order: only their arrival could tell, and their"
                  + " offsets and times of writing do not agree on it. Have the producer keep each key in"
                  + " one partition, with rising timestamps (message.timestamp.type=LogAppendTime). Then"
                  + " send those rows again, and reset the checkpoint to where they begin. For a file,"
                  + " touch the one that should win.")
              .formatted(change.table()));
    }
    int order = change.version().compareTo(guard.version());
    Instant changed = change.sourceTime();
    Instant guarded = guard.sourceTime();
    if (order < 0
        && !isUnplacedSnapshot(change)
        && changed != null
        && guarded != null
        && Duration.between(guarded, changed).compareTo(tolerance) > 0) {
      throw new SetupException(
          ("The source's log seems to have started over: a change to %s at %s has version %s, lower"
                  + " than %s from %s. Declare a new epoch at the source time when the new log began"
                  + " (newEpochAt, or epochs in YAML), and read again from that time.")
              .formatted(change.table(), changed, change.version(), guard.version(), guarded));
    }
    return order;
  }

  /** Flink CDC's have no position, and rank below every streamed change whenever they were read. */
  private static boolean isUnplacedSnapshot(Change change) {
    return change.version().scheme().equals("binlog") && change.version().parts()[0] == 0;
  }
}
