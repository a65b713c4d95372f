package io.cdcsink.source;

import io.cdcsink.checkpoint.Checkpoint;
import org.jspecify.annotations.Nullable;

/**
 * An ordered part of a source, with a checkpoint of its own.
 *
 * @param logId tells this log from another of the same name; empty if the source cannot
 * @param checkpoint the one that the source itself keeps, if any; unused when the pipeline has a
 *     checkpoint store
 */
public record Partition(String name, String logId, @Nullable Checkpoint checkpoint) {}
