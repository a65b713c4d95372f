package io.cdcsink.status;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * That a dead letter was written, and why. It holds neither the key nor the row. Its constructor is
 * not API, since a later release can add components.
 *
 * @param id the letter's name in {@code cdcsink dead-letters}
 * @param time when the change failed
 * @param sink the sink that failed; null if the record failed before the sinks
 * @param table the change's table; null if the record could not be decoded
 * @param position where the record is in the source
 * @param reason why the change failed
 */
public record DeadLetterNote(
    String id,
    Instant time,
    @Nullable String sink,
    @Nullable String table,
    String position,
    String reason) {}
