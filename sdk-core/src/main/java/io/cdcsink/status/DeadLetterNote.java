package io.cdcsink.status;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * That a dead letter was written, and why. It holds neither the key nor the row.
 *
 * @param sink null if the record failed before the sinks
 * @param table null if the record could not be decoded
 * @param position where the record is in the source
 */
public record DeadLetterNote(
    Instant time, @Nullable String sink, @Nullable String table, String position, String reason) {}
