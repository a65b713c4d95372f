package io.cdcsink.simulation.engine;

import io.cdcsink.simulation.Seeds;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class EngineSimulationTest {
  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS) // for long runs; a seed that spins fails by itself
  void theEngineKeepsItsGuarantees() {
    Seeds.run(
        "engine",
        World::run,
        "crash",
        "stop",
        "revocation",
        "expulsion",
        "freeze",
        "outage",
        "lost checkpoints",
        "lost last writes",
        "restored backup",
        "flush",
        "table emptied",
        "vacuum",
        "refill",
        "stop for a cut log",
        "stop for a changed pipeline",
        "call lands late",
        "call fails then lands",
        "call forbidden",
        "change refused",
        "change stale at the guard",
        "dead letter",
        "truncate",
        "read with paused partitions",
        "comparison of the copy");
  }
}
