package io.cdcsink.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Reads the compiled classes of every library module, which all meet on this class path. */
class ArchitectureTest {
  private static final Pattern JDEPS_LINE =
      Pattern.compile("(?m)^ +(io\\.cdcsink\\S+) +-> +(io\\.cdcsink\\S+)");

  private static final Pattern REPORT =
      Pattern.compile(
          "io\\.cdcsink\\.operations\\.(Progress|Verification|StreamSummary)(\\$\\w+)?");

  /** The tools' way into the engine, and the tables of the source database that it opens. */
  private static final Pattern SEAM =
      Pattern.compile("io\\.cdcsink\\.internal\\.(tools\\..+|database\\.SourceTable.*)");

  private static List<Use> uses;

  /** One class that names another. */
  private record Use(String from, String to) {
    String fromPackage() {
      return from.substring(0, from.lastIndexOf('.'));
    }

    /** The tools' reports share a package with the tools, yet are values that use no tool. */
    String toPackage() {
      if (REPORT.matcher(to).matches()) {
        return "(reports)";
      }
      return to.substring(0, to.lastIndexOf('.'));
    }
  }

  @BeforeAll
  static void readClasses() throws IOException {
    uses = jdeps();
  }

  @Test
  void everyModuleIsRead() {
    assertThat(uses)
        .extracting(use -> use.fromPackage().replace("io.cdcsink.", ""))
        .contains(
            "internal.engine",
            "elasticsearch",
            "postgres",
            "postgres.internal",
            "postgres.source",
            "redis",
            "stores",
            "avro",
            "debezium",
            "operations",
            "testkit",
            "cli.internal.command");
  }

  @Test
  void packagesHaveNoCycles() {
    assertThat(inCycles(uses)).isEmpty();
  }

  @Test
  void eachPartOfTheEngineUsesOnlyThePartsBelowIt() {
    String engine = "io.cdcsink.internal.engine";
    List<String> topDown =
        Stream.of(
                ".stages",
                "",
                ".monitor",
                ".intake",
                ".delivery",
                ".progress",
                ".metrics",
                ".plan",
                ".runtime")
            .map(part -> engine + part)
            .toList();

    assertThat(uses)
        .filteredOn(use -> use.from.startsWith(engine) && use.to.startsWith(engine))
        .isNotEmpty()
        .allMatch(use -> topDown.contains(use.fromPackage()))
        .allMatch(use -> topDown.indexOf(use.fromPackage()) < topDown.indexOf(use.toPackage()));
  }

  @Test
  void aCycleWouldBeFound() {
    var backwards = new Use("io.cdcsink.failure.SetupException", "io.cdcsink.CdcPipeline");
    List<Use> more = new ArrayList<>(uses);
    more.add(backwards);

    assertThat(inCycles(more)).contains(backwards);
  }

  @Test
  void onlyTheCoreUsesItsInternalsAndTheToolsUseOneSeam() {
    assertThat(uses)
        .filteredOn(use -> use.to.startsWith("io.cdcsink.internal."))
        .isNotEmpty()
        .filteredOn(use -> !use.to.startsWith("io.cdcsink.internal.shared."))
        .filteredOn(
            use ->
                !(use.from.startsWith("io.cdcsink.operations.") && SEAM.matcher(use.to).matches()))
        .filteredOn(use -> !use.from.startsWith("io.cdcsink.documents.internal."))
        .filteredOn(use -> !isInTheCore(use.from))
        .isEmpty();
  }

  @Test
  void publicSignaturesNameNoInternalType() throws IOException {
    assertThat(jdeps("--api-only"))
        .filteredOn(use -> !use.from.contains(".internal.") && use.to.contains(".internal."))
        .filteredOn(use -> !use.from.startsWith("io.cdcsink.cli."))
        // Planned has no member that a user can reach.
        .containsExactly(
            new Use("io.cdcsink.CdcPipeline", "io.cdcsink.internal.engine.plan.Planned"));
  }

  private static boolean isInTheCore(String type) {
    URL file = ArchitectureTest.class.getResource("/" + type.replace('.', '/') + ".class");
    return root(file).equals(root(CdcPipeline.class.getResource("CdcPipeline.class")));
  }

  private static List<Use> inCycles(List<Use> all) {
    Map<String, Set<String>> used =
        all.stream().collect(groupingBy(Use::fromPackage, mapping(Use::toPackage, toSet())));
    return all.stream()
        .filter(use -> reachable(used, use.toPackage()).contains(use.fromPackage()))
        .toList();
  }

  private static Set<String> reachable(Map<String, Set<String>> used, String start) {
    Set<String> seen = new HashSet<>();
    Deque<String> next = new ArrayDeque<>(List.of(start));
    while (!next.isEmpty()) {
      used.getOrDefault(next.pop(), Set.of()).stream().filter(seen::add).forEach(next::push);
    }
    return seen;
  }

  /** The uses that cross from one of our packages to another. */
  private static List<Use> jdeps(String... options) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.add("-verbose:class");
    Collections.list(ArchitectureTest.class.getClassLoader().getResources("io/cdcsink/")).stream()
        .map(ArchitectureTest::root)
        .filter(root -> !root.endsWith("test-classes"))
        .forEach(root -> arguments.add(root.toString()));
    var out = new StringWriter();
    int status =
        ToolProvider.findFirst("jdeps")
            .orElseThrow()
            .run(new PrintWriter(out), new PrintWriter(out), arguments.toArray(String[]::new));
    assertThat(status).as("%s", out).isZero();
    return JDEPS_LINE
        .matcher(out.toString())
        .results()
        .map(line -> new Use(line.group(1), line.group(2)))
        .toList();
  }

  /** The jar or folder that holds one of our resources. */
  private static Path root(URL resource) {
    String text = resource.toString();
    String before = text.substring(0, text.lastIndexOf("/io/cdcsink/"));
    return Path.of(URI.create(before.replaceAll("^jar:|!$", "")));
  }
}
