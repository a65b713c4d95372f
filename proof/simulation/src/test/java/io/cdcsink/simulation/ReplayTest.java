package io.cdcsink.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.elasticsearch.GuardWorld;
import io.cdcsink.simulation.engine.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A failure's seed is of use only if it gives the same run again, anywhere. */
class ReplayTest {
  private static final int SEEDS = 25;

  @Test
  void anotherSeedGivesAnotherTrace() {
    assertThat(Seeds.trace(World::run, 1)).isNotEqualTo(Seeds.trace(World::run, 2));
  }

  /** Each JVM has its own order for Set.of and Map.of, and this one has other identity hashes. */
  @Test
  void aSeedGivesOneTraceInThisJvmAndInAnother(@TempDir Path folder) throws Exception {
    Path output = folder.resolve("traces");
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:hashCode=3",
                "-cp",
                System.getProperty("java.class.path"),
                ReplayTest.class.getName(),
                output.toString())
            .redirectErrorStream(true)
            .start();
    List<String> traces = traces();
    String said = new String(other.getInputStream().readAllBytes(), UTF_8);

    assertThat(other.waitFor()).as(said).isZero();
    assertThat(traces).hasSizeGreaterThan(100 * SEEDS).isEqualTo(traces());
    assertThat(Files.readAllLines(output)).isEqualTo(traces);
  }

  public static void main(String[] arguments) throws IOException {
    Files.write(Path.of(arguments[0]), traces());
  }

  private static List<String> traces() {
    List<String> lines = new ArrayList<>();
    for (int seed = 1; seed <= SEEDS; seed++) {
      lines.addAll(Seeds.trace(World::run, seed));
      lines.addAll(Seeds.trace(GuardWorld::run, seed));
    }
    return lines.stream().flatMap(String::lines).toList(); // a stop's message has several
  }
}
