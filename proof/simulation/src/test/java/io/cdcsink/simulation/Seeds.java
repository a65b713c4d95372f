package io.cdcsink.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Runs a scenario for many seeds, or traces it for one. */
public final class Seeds {
  private static final long FIRST = Long.getLong("simulation.first", 1);
  private static final long USUAL_COUNT = 2_000;

  private Seeds() {}

  /** Fails at the first seed that breaks a guarantee, or if one of {@code expected} never came. */
  public static void run(String name, Consumer<Simulation> scenario, String... expected) {
    run(name, USUAL_COUNT, scenario, expected);
  }

  /** The same, with another number of seeds unless the property simulation.seeds gives one. */
  public static void run(
      String name, long usualCount, Consumer<Simulation> scenario, String... expected) {
    long seeds = Long.getLong("simulation.seeds", usualCount);
    Map<String, Long> counts = new HashMap<>();
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    for (long seed = FIRST; seed < FIRST + seeds; seed++) {
      var simulation = new Simulation(seed, counts, null);
      try {
        scenario.accept(simulation);
        simulation.throwViolation();
      } catch (RuntimeException e) {
        trace(scenario, seed).forEach(System.out::println);
        throw new AssertionError(
            "Seed %d, %s. Replay it with -Dsimulation.first=%d -Dsimulation.seeds=1"
                .formatted(seed, e.getMessage(), seed),
            e);
      }
      counts.merge("steps", (long) simulation.steps(), Long::sum);
    }
    double seconds = (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9;
    System.out.printf("%s: %d seeds from %d in %.1f s of CPU%n", name, seeds, FIRST, seconds);
    new TreeMap<>(counts).forEach((what, count) -> System.out.printf("%,14d %s%n", count, what));
    if (seeds >= Math.min(usualCount, 1_000)) {
      assertThat(counts).containsKeys(expected);
    }
  }

  /** All that happens in one seed, up to its failure if it has one. */
  public static List<String> trace(Consumer<Simulation> scenario, long seed) {
    List<String> trace = new ArrayList<>();
    var simulation = new Simulation(seed, new HashMap<>(), trace);
    try {
      scenario.accept(simulation);
      simulation.throwViolation();
    } catch (RuntimeException e) {
      trace.add(e.toString());
    }
    trace.add(simulation.steps() + " steps");
    return trace;
  }
}
