package io.cdcsink.simulation;

import io.cdcsink.elasticsearch.GuardWorld;
import io.cdcsink.simulation.documents.Cluster;
import io.cdcsink.simulation.engine.World;

/** For planted-faults/run: runs one module's simulation, and ends with what a checker found. */
public final class FirstFailure {
  private FirstFailure() {}

  public static void main(String[] arguments) {
    String module = arguments[0];
    try {
      Seeds.run(
          module,
          switch (module) {
            case "clients" -> GuardWorld::run;
            case "documents" -> Cluster::run;
            default -> World::run;
          });
    } catch (AssertionError failure) {
      System.out.println(failure.getMessage());
    }
  }
}
