package io.cdcsink.simulation;

import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** One seed's clock and chance, its trace, and its verdict. */
public final class Simulation {
  private static final int MAX_STEPS = 1_000_000;

  public final Clock clock = new Clock();
  public final Chance chance;
  private final Map<String, Long> counts;
  private final List<String> trace;
  private Violation violation;
  private int steps;

  /** A checker's finding. */
  static final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    Violation(String message) {
      super(message);
    }
  }

  /** With a null trace, no notes are kept. */
  Simulation(long seed, Map<String, Long> counts, List<String> trace) {
    this.chance = new Chance(seed);
    this.counts = counts;
    this.trace = trace;
  }

  public void note(Supplier<String> line) {
    if (trace != null) {
      trace.add(clock.now() + " " + line.get());
    }
  }

  /** Counts towards the figures, which show that each kind of fault really happens. */
  public void count(String what) {
    counts.merge(what, 1L, Long::sum);
  }

  /** The finding is thrown after this step, since the code under test would catch it here. */
  public void check(Object checker, boolean holds, Supplier<String> otherwise) {
    if (!holds && violation == null) {
      violation = new Violation(checker.getClass().getSimpleName() + ": " + otherwise.get());
    }
  }

  /** Runs until {@code done}, which is asked after every step, and says whether it came in time. */
  public boolean runUntil(long limit, BooleanSupplier done) {
    long deadline = clock.now() + limit;
    boolean reached;
    do {
      check(clock, ++steps < MAX_STEPS, () -> "the run spins without end");
      reached = done.getAsBoolean();
      throwViolation();
    } while (!reached && clock.step(deadline));
    return reached;
  }

  void throwViolation() {
    if (violation != null) {
      throw violation;
    }
  }

  int steps() {
    return steps;
  }
}
