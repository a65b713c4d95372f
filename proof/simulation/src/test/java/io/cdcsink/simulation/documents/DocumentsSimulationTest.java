package io.cdcsink.simulation.documents;

import io.cdcsink.simulation.Seeds;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DocumentsSimulationTest {
  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS) // for long runs; a seed that spins fails by itself
  void everyDocumentEndsAsTheJoinAndNoPartGoesBack() {
    Seeds.run(
        "documents",
        300,
        Cluster::run,
        "crash",
        "stop",
        "freeze",
        "rebalance",
        "flush",
        "lost state",
        "restored state",
        "changed definition",
        "call fails then lands",
        "document refused by its guard");
  }
}
