package io.cdcsink.benchmark;

import io.cdcsink.benchmark.destination.Destination;
import io.cdcsink.benchmark.worker.OurPipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line. */
@Command(
    name = "benchmark",
    sortOptions = false,
    showDefaultValues = true,
    description =
        "Measures cdcsink and its peers on real servers. 'benchmark micro' runs JMH instead.")
final class Options {
  enum Case {
    SPEED,
    REPLAY,
    STORAGE,
    LATENCY,
    GROWTH,
    SHAPES
  }

  enum Peer {
    PLAIN,
    DEBEZIUM,
    /** cdcsink with no marks, which shows what they cost. */
    UNMARKED,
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
        description = "Its settings, in which {{host}} and {{port}} stand for the destination's.")
    Path properties = Path.of("");
  }

  @Option(names = "--cases", split = ",", paramLabel = "CASE", description = "What to measure.")
  List<Case> cases = List.of(Case.values());

  @Option(names = "--to", split = ",", paramLabel = "DESTINATION", description = "Where to write.")
  List<Destination.Kind> destinations = List.of(Destination.Kind.values());

  @Option(
      names = "--against",
      split = ",",
      paramLabel = "PEER",
      description = "The peers, or none.")
  List<Peer> against = List.of(Peer.PLAIN, Peer.DEBEZIUM);

  @Option(names = "--runs", description = "Measured runs of each side.")
  int runs = 5;

  @Option(names = "--warm-ups", description = "Unmeasured runs before them.")
  int warmUps = 3;

  @Option(names = "--changes", description = "The size of a workload.")
  int changes = 300_000;

  @Option(names = "--seconds", description = "The length of a latency run.")
  int seconds = 20;

  @Option(
      names = "--schemas",
      arity = "1",
      paramLabel = "true|false",
      description = "Only envelopes with schemas, or only those without.")
  @Nullable Boolean schemas;

  @Option(names = "--heap", description = "Each side's largest heap.")
  String heap = "512m";

  @Option(names = "--jvm-option", paramLabel = "OPTION", description = "For each side's JVM.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--tuned",
      paramLabel = "LANES:BATCH:BUFFER",
      description = "Adds cdcsink with these settings as one more side.")
  List<String> tunings = new ArrayList<>();

  @ArgGroup(exclusive = false)
  @Nullable Connect connect;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  void check() {
    require(
        runs > 0 && seconds > 0 && warmUps >= 0,
        "--runs and --seconds must be above 0, and --warm-ups not below");
    require(changes >= 1_000 && changes <= 10_000_000, "--changes must be from 1000 to 10000000");
    require(heap.matches("(?i)\\d+[mg]"), "--heap takes a size such as 512m or 2g");
    tunings.forEach(OurPipeline::delivery);
    if (connect != null) {
      require(Files.isDirectory(connect.plugin), "There is no folder " + connect.plugin);
      require(Files.isRegularFile(connect.properties), "There is no file " + connect.properties);
      require(destinations.size() == 1, "Name the Connect sink's one destination with --to");
    }
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
