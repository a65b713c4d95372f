package io.cdcsink.benchmark.worker;

import io.cdcsink.benchmark.destination.Scenario;
import io.cdcsink.benchmark.workload.Workload;
import org.jspecify.annotations.Nullable;

/**
 * One run for a side.
 *
 * @param live whether the workload's records are still to be produced
 * @param recording the file for a flight recording of the run
 */
public record Job(
    String kafka,
    String group,
    Workload workload,
    boolean live,
    Scenario scenario,
    String url,
    @Nullable String recording) {}
