package io.cdcsink.debezium.internal.slot;

import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Sql;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.replication.LogSequenceNumber;

/** The replication slot, as the server sees it. Its methods block. */
public record Slot(SlotDatabase database, Settings settings) {

  public static final String START_OVER =
      "To start over with a new snapshot, drop the slot if it is there, empty the copies, since a snapshot does not remove rows, and run:\n  cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes";

  private static final Duration RELEASE_PAUSE = Duration.ofMillis(50);
  private static final int RELEASE_CHECKS = 20;

  /**
   * The slot at one moment.
   *
   * @param reader the process that is reading it, or 0
   */
  private record State(long confirmedLsn, int reader, boolean fits, boolean lost) {}

  public static String say(long lsn) {
    return LogSequenceNumber.valueOf(lsn).asString();
  }

  public void checkServer() {
    String level = database.text("SHOW wal_level");
    if (!level.equals("logical")) {
      throw new SetupException(
          "%s has wal_level = %s. Run ALTER SYSTEM SET wal_level = logical, and restart it."
              .formatted(settings.address(), level));
    }
  }

  /** A place that the stream is sure to pass, after all that has been committed so far. */
  public long markEnd() {
    return Long.parseLong(database.text("SELECT (" + Settings.MARK + " - '0/0')::text"));
  }

  /** Up to where the server has been told that all is finished; empty if there is no slot. */
  public Optional<Long> confirmedLsn() {
    return state().map(State::confirmedLsn);
  }

  /** Like {@link #confirmedLsn}, once no one reads the slot. An engine of ours may be leaving. */
  public Optional<Long> confirmedLsnWhenFree() {
    for (int checks = 1; ; checks++) {
      Optional<State> state = state();
      state.ifPresent(this::requireUsable);
      if (state.isEmpty() || state.get().reader == 0) {
        return state.map(State::confirmedLsn);
      } else if (checks == RELEASE_CHECKS) {
        throw new UnavailableException(
            "%s is in use by server process %d. If that is another pipeline, give each its own slot"
                .formatted(settings, state.get().reader));
      }
      LockSupport.parkNanos(RELEASE_PAUSE.toNanos());
    }
  }

  public boolean isInUse() {
    return state().filter(state -> state.reader != 0).isPresent();
  }

  /** Like {@link #confirmedLsn}, and refuses a slot that no run could use. */
  public Optional<Long> usableLsn() {
    Optional<State> state = state();
    state.ifPresent(this::requireUsable);
    return state.map(State::confirmedLsn);
  }

  private void requireUsable(State state) {
    if (!state.fits) {
      throw new SetupException(
          "The %s belongs to another database, or does not use pgoutput. Choose another slot."
              .formatted(settings));
    }
    if (state.lost) {
      throw gap("has lost its log, as under max_slot_wal_keep_size");
    }
  }

  /** The server would start at the slot's position without a word about what lies between (G5). */
  public void requireNoGap(Optional<Long> confirmedLsn, long checkpointLsn) {
    if (confirmedLsn.isEmpty()) {
      throw gap("is gone, as after a failover or a restore");
    }
    if (confirmedLsn.get() > checkpointLsn) {
      throw gap(
          "is at %s, past the checkpoint at %s: it was re-created, or something else has read it"
              .formatted(say(confirmedLsn.get()), say(checkpointLsn)));
    }
    if (logEnd() < checkpointLsn) {
      throw gap("is on a server whose log ends before the checkpoint, as after a restore");
    }
  }

  /** Whether a run from this checkpoint would stop for changes that the slot can no longer send. */
  public boolean hasGap(long checkpointLsn) {
    return state().map(state -> state.lost || state.confirmedLsn > checkpointLsn).orElse(true)
        || logEnd() < checkpointLsn;
  }

  /**
   * Creates the slot if it is gone or has lost its log, and gives the place from which it sends.
   */
  public long renew() {
    if (state().filter(State::lost).isPresent()) {
      database.text("SELECT pg_drop_replication_slot($1::text)::text", settings.slot());
    }
    if (state().isEmpty()) {
      database.text(
          "SELECT lsn::text FROM pg_create_logical_replication_slot($1::text, 'pgoutput')",
          settings.slot());
    }
    State state = state().orElseThrow();
    requireUsable(state);
    return state.confirmedLsn;
  }

  public long logEnd() {
    return Long.parseLong(
        database.text(
            "SELECT (CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()"
                + " ELSE pg_current_wal_lsn() END - '0/0')::text"));
  }

  private SetupException gap(String why) {
    return new SetupException(
        "The %s %s. Changes may be missing.\nTo bring the copies up to date and go on, run:\n  cdcsink backfill PIPELINE.yaml\n%s"
            .formatted(settings, why, START_OVER));
  }

  private Optional<State> state() {
    return database
        .query(
            """
            SELECT coalesce(confirmed_flush_lsn - '0/0', 0)::text AS confirmed,
              coalesce(active_pid, 0) AS reader,
              database = current_database() AND plugin = 'pgoutput' AS fits, wal_status = 'lost' AS lost
            FROM pg_replication_slots WHERE slot_name = $1::text
            """,
            row ->
                new State(
                    Long.parseLong(Sql.text(row, "confirmed")),
                    Sql.integer(row, "reader"),
                    Sql.flag(row, "fits"),
                    Sql.flag(row, "lost")),
            settings.slot())
        .stream()
        .findFirst();
  }
}
