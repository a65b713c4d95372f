package io.cdcsink.postgres.source.internal.table;

import io.cdcsink.postgres.internal.Endpoint;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The options that the user chose.
 *
 * @param column the id, or else the time of the last update
 * @param warnAfter how long a transaction may hold the cursor back before that is reported
 */
public record Settings(
    Endpoint endpoint,
    String table,
    boolean byId,
    String column,
    @Nullable String timeColumn,
    Layout layout,
    Duration clockTolerance,
    int pageSize,
    Duration interval,
    Duration warnAfter,
    boolean stopAtEnd) {}
