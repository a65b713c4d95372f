package io.cdcsink.status;

/**
 * What became of the changes read for one sink. Once a run has ended, {@code read} is the sum of
 * the six counts that follow it.
 *
 * @param superseded replaced by a newer change to the key before it was written
 * @param replayed seen before
 * @param stale older than the key's newest
 * @param deadLettered includes records that failed before reaching any sink
 * @param unfinished given back to the source by a stop or a rebalance, to be read again; not part
 *     of {@code read}
 */
public record SinkSummary(
    long read,
    long applied,
    long superseded,
    long replayed,
    long stale,
    long filtered,
    long deadLettered,
    long unfinished) {}
