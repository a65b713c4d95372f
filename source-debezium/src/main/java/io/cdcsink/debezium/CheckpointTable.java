package io.cdcsink.debezium;

import io.cdcsink.checkpoint.Checkpoint;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoint of a pipeline that has no store, kept beside its slot. The slot alone cannot say
 * whether the snapshot was finished, for which sinks, or that it has been dropped. It blocks.
 */
record CheckpointTable(Database database, String slot) {
  @Nullable Checkpoint load() {
    // IF NOT EXISTS would ask for the right to create even when there is nothing to create.
    if (database.text("SELECT (to_regnamespace('cdcsink') IS NULL)::text").equals("true")) {
      create("CREATE SCHEMA IF NOT EXISTS cdcsink");
    }
    if (database
        .text("SELECT (to_regclass('cdcsink.source_checkpoints') IS NULL)::text")
        .equals("true")) {
      create(
          """
          CREATE TABLE IF NOT EXISTS cdcsink.source_checkpoints (
            slot text PRIMARY KEY, lsn bigint NOT NULL, checkpoint text NOT NULL)
          """);
    }
    return database
        .query(
            "SELECT checkpoint FROM cdcsink.source_checkpoints WHERE slot = ?",
            row -> row.getString(1),
            slot)
        .stream()
        .map(
            json -> Checkpoint.fromJson(json, "of slot " + slot + " in cdcsink.source_checkpoints"))
        .findFirst()
        .orElse(null);
  }

  /** The lock keeps two pipelines that start together from colliding in the catalog. */
  private void create(String statement) {
    database.execute(
        "BEGIN; SELECT pg_advisory_xact_lock(hashtext('cdcsink.source_checkpoints')); %s; COMMIT"
            .formatted(statement));
  }

  /** Durable when it returns, since the slot must never be ahead of it. */
  void save(Checkpoint checkpoint) {
    database.execute(
        """
        INSERT INTO cdcsink.source_checkpoints AS stored
        SELECT ?, ?, ? FROM set_config('synchronous_commit', 'on', true)
        ON CONFLICT (slot) DO UPDATE SET lsn = excluded.lsn, checkpoint = excluded.checkpoint
        WHERE stored.lsn <= excluded.lsn
        """,
        slot,
        checkpoint.position().offset(),
        checkpoint.toJson());
  }
}
