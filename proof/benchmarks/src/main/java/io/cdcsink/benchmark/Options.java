package io.cdcsink.benchmark;

import io.cdcsink.benchmark.destination.Scenario;
import io.cdcsink.benchmark.workload.KeyPattern;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The command line. */
@Command(
    name = "benchmark",
    sortOptions = false,
    showDefaultValues = true,
    description =
        "Measures cdcsink and its peers on real servers. 'benchmark micro' runs JMH instead.")
final class Options {
  /** In the order in which they run. A cold start comes late, so that it meets a warm server. */
  enum Case {
    WARM,
    DELAY,
    LATENCY,
    REPLAY,
    STORAGE,
    COLD,
    GROWTH,
    SHAPES,
    DOCUMENTS
  }

  enum Peer {
    PLAIN,
    DEBEZIUM,
    NONE
  }

  /** A Kafka Connect sink of the user's. */
  static final class Connect {
    @Option(
        names = "--plugin",
        required = true,
        description = "A folder with a Connect sink's jars.")
    Path plugin = Path.of("");

    @Option(
        names = "--properties",
        required = true,
        description =
            "The sink's settings, in which {{host}} and {{port}} stand for the destination's.")
    Path properties = Path.of("");
  }

  @Option(
      names = "--cases",
      split = ",",
      paramLabel = "CASE",
      description = "Of ${COMPLETION-CANDIDATES}.")
  List<Case> cases = List.of(Case.WARM, Case.COLD);

  @Option(names = "--to", split = ",", paramLabel = "DESTINATION", description = "Where to write.")
  List<Scenario> scenarios = List.of(Scenario.values());

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "KEYS",
      description = "For the cold, warm and delay cases.")
  List<KeyPattern> workloads = List.of(KeyPattern.values());

  @Option(
      names = "--against",
      paramLabel = "PEER",
      showDefaultValue = Visibility.NEVER,
      description =
          "Of ${COMPLETION-CANDIDATES}. Default: Debezium's sink into PostgreSQL, and the plain loop elsewhere.")
  @Nullable Peer against;

  @Option(names = "--runs", description = "Measured runs of each side.")
  int runs = 3;

  @Option(
      names = "--warm-ups",
      description =
          "The most runs of one side and workload that are discarded because the JIT took 5%% or more.")
  int warmUps = 15;

  @Option(
      names = "--changes",
      showDefaultValue = Visibility.NEVER,
      description =
          "The size of a workload. Default: 600000 for none and redis, and 300000 elsewhere.")
  @Nullable Integer changes;

  @Option(names = "--orders", description = "The size of the documents case.")
  int orders = 100_000;

  @Option(names = "--seconds", description = "The measured part of a latency run.")
  int seconds = 10;

  @Option(
      names = "--dev",
      description = "Changes the defaults to a short, warm run of cdcsink alone into Redis.")
  boolean dev;

  @Option(
      names = "--jfr",
      paramLabel = "FOLDER",
      showDefaultValue = Visibility.NEVER,
      description = "Keeps a flight recording of cdcsink's last warm run of each workload.")
  @Nullable Path recordings;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "For each side's JVM but the launcher's.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(names = "--launcher", description = "The cdcsink command of the cold case.")
  Path launcher = Path.of(System.getProperty("cdcsink.root", "."), "bin/cdcsink");

  @ArgGroup(exclusive = false)
  @Nullable Connect connect;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  static Options devDefaults() {
    var options = new Options();
    options.cases = List.of(Case.WARM);
    options.scenarios = List.of(Scenario.REDIS);
    options.against = Peer.NONE;
    options.changes = 100_000;
    options.runs = 1;
    options.warmUps = 3;
    return options;
  }

  void check() {
    require(orders >= 1_000 && orders <= 10_000_000, "--orders must be from 1000 to 10000000");
    require(
        runs > 0 && seconds > 0 && warmUps >= 0,
        "--runs and --seconds must be above 0, and --warm-ups not below");
    require(
        changes == null || (changes >= 1_000 && changes <= 10_000_000),
        "--changes must be from 1000 to 10000000");
    require(
        against != Peer.DEBEZIUM || scenarios.equals(List.of(Scenario.POSTGRES)),
        "Debezium's sink needs --to postgres");
    require(
        !cases.contains(Case.COLD) || Files.isExecutable(launcher),
        "There is no command " + launcher);
    if (connect != null) {
      require(Files.isDirectory(connect.plugin), "There is no folder " + connect.plugin);
      require(Files.isRegularFile(connect.properties), "There is no file " + connect.properties);
      require(scenarios.size() == 1, "Name the Connect sink's one destination with --to");
    }
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
