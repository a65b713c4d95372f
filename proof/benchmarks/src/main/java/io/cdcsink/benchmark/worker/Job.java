package io.cdcsink.benchmark.worker;

import io.cdcsink.benchmark.destination.Destination;
import java.util.List;

/**
 * One run for a side.
 *
 * @param changes how many records the topics hold, or will hold
 * @param live whether they are still to be produced
 */
public record Job(
    String kafka,
    String group,
    List<String> topics,
    int changes,
    boolean live,
    boolean schemas,
    Destination.Kind destination,
    String url) {}
