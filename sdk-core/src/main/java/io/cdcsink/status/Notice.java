package io.cdcsink.status;

import java.time.Instant;

/**
 * That a migration changed a table's old rows with no record in the log, so the copies still hold
 * those rows as they were.
 *
 * @param time when the pipeline saw the migration
 * @param table the source table
 * @param message whole sentences that say what changed, with no row contents
 */
public record Notice(Instant time, String table, String message) {}
