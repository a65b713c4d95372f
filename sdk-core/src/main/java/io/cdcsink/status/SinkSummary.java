package io.cdcsink.status;

/**
 * The changes read for one sink, counted by their results. Once a run has ended, read = applied +
 * superseded + replayed + stale + filtered + deadLettered. Its constructor is not API, since a
 * later release can add components.
 *
 * @param read the changes that have their outcome
 * @param applied written to the destination
 * @param superseded replaced by a newer change to the key before it was written
 * @param replayed seen before
 * @param stale older than the key's newest
 * @param filtered dropped by a filter
 * @param deadLettered sent to the dead-letter queue. It includes records that failed before
 *     reaching any sink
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
