package io.cdcsink.elasticsearch;

import io.cdcsink.simulation.Seeds;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class GuardSimulationTest {
  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS) // for long runs; a seed that spins fails by itself
  void noDocumentGoesBackOrComesBack() {
    Seeds.run(
        "Elasticsearch guard",
        GuardWorld::run,
        "crash",
        "conflict",
        "item duplicated",
        "answer lost",
        "write over a forgotten delete");
  }
}
