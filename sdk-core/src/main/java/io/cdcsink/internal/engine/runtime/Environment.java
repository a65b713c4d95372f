package io.cdcsink.internal.engine.runtime;

import java.util.random.RandomGenerator;
import reactor.core.scheduler.Scheduler;

/**
 * Where a run gets its threads, its clock and its randomness. A run disposes of none of them.
 *
 * @param loop makes every decision, on one worker, and tells the time
 * @param workers decodes pages and encodes batches
 */
public record Environment(Scheduler loop, Scheduler workers, RandomGenerator random) {}
