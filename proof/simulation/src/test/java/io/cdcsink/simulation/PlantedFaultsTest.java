package io.cdcsink.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A planted fault whose patch no longer applies would prove nothing. */
class PlantedFaultsTest {
  private static final Path ROOT = Path.of("../..");

  static List<Path> patches() throws IOException {
    try (Stream<Path> simulation = Files.list(ROOT.resolve("proof/simulation/planted-faults"));
        Stream<Path> differential =
            Files.list(ROOT.resolve("proof/differential-test/planted-faults"))) {
      return Stream.concat(simulation, differential)
          .filter(file -> file.toString().endsWith(".patch"))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("patches")
  void theLinesThatAPatchChangesAreStillThere(Path patch) throws IOException {
    List<String> files = List.of(Files.readString(patch).split("(?m)^--- a/"));
    assertThat(files).hasSizeGreaterThan(1);
    for (String file : files.subList(1, files.size())) {
      Path source = ROOT.resolve(file.lines().findFirst().orElseThrow());
      List<String> hunks = List.of(file.split("(?m)^@@.*\\R"));
      for (String hunk : hunks.subList(1, hunks.size())) {
        String before =
            hunk.lines()
                .filter(line -> line.isEmpty() || line.startsWith(" ") || line.startsWith("-"))
                .map(line -> line.isEmpty() ? line : line.substring(1))
                .collect(Collectors.joining("\n"));
        assertThat(Files.readString(source).contains(before))
            .as("%s has these lines of %s:%n%s", source, patch.getFileName(), before)
            .isTrue();
      }
    }
  }
}
