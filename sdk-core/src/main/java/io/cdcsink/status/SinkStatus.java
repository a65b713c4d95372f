package io.cdcsink.status;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How one sink is doing, as of the last second or so. Its constructor is not API, since a later
 * release can add components.
 *
 * @param isUp false while the sink's destination is unavailable
 * @param lagRecords over all partitions: the records not read yet, and the sink's unfinished
 *     changes
 * @param lagTime the age of the oldest of those records
 * @param isLagKnown false while the source is unavailable, or the run has no partition or has not
 *     learnt where one ends. The lag is then at least that given, and zero says nothing
 * @param commitInterval the lag that is normal for a sink which stages changes; zero for others
 * @param bufferUsage how full the sink's buffer is: reading pauses at 1
 * @param lastError why it was last unavailable or held changes back, even if that has passed; holds
 *     no row contents
 * @param lastErrorTime when that was
 */
public record SinkStatus(
    boolean isUp,
    long lagRecords,
    Duration lagTime,
    boolean isLagKnown,
    Duration commitInterval,
    double bufferUsage,
    @Nullable String lastError,
    @Nullable Instant lastErrorTime) {}
