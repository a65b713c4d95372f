package io.cdcsink.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.benchmark.destination.Scenario;
import io.cdcsink.benchmark.measure.Started;
import io.cdcsink.benchmark.side.Sides;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import picocli.CommandLine;

/**
 * The main class of bin/benchmark. Tables go to standard output, and progress to standard error.
 */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0 && arguments[0].equals("micro")) {
      org.openjdk.jmh.Main.main(Arrays.copyOfRange(arguments, 1, arguments.length));
      return;
    }
    if (arguments.length > 0 && arguments[0].equals("backfill")) {
      System.exit(BackfillBenchmark.run(Arrays.copyOfRange(arguments, 1, arguments.length)));
    }
    var options = new Options();
    try {
      commandLine(options).parseArgs(arguments);
      if (options.dev) {
        options = Options.devDefaults();
        commandLine(options).parseArgs(arguments);
      }
      options.check();
    } catch (CommandLine.ParameterException | IllegalArgumentException e) {
      System.err.println("benchmark: " + e.getMessage());
      System.exit(2);
    }
    if (options.help) {
      commandLine(new Options()).usage(System.out);
      return;
    }
    int status = 1;
    try {
      status = run(options) ? 0 : 1;
    } catch (Exception e) {
      e.printStackTrace(System.err);
    } finally {
      System.exit(status); // shutdown hooks end the servers and the sides
    }
  }

  private static CommandLine commandLine(Options options) {
    return new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true);
  }

  private static boolean run(Options options) throws Exception {
    // In tests, Kafka and Elasticsearch have small heaps and no optimising compiler.
    System.setProperty("servers.jvm", "-Xms1g -Xmx1g");
    if (options.recordings != null) {
      Files.createDirectories(options.recordings);
    }
    var report = new Report(new PrintStream(System.out, true, UTF_8));
    Started<Topics> kafka =
        options.dev
            ? new Started<>(Topics.onSharedBroker(), List.of())
            : Started.by(Topics::onOwnBroker);
    try (Topics topics = kafka.server()) {
      var sides = new Sides(topics.servers());
      for (Scenario scenario : options.scenarios) {
        try (var rig = new Rig(options, kafka, scenario, report);
            var lineup = new Lineup(options, scenario, sides)) {
          for (Options.Case wanted : EnumSet.copyOf(options.cases)) {
            run(wanted, rig, lineup, report);
          }
        }
      }
    }
    return !report.hasFailed();
  }

  private static void run(Options.Case wanted, Rig rig, Lineup lineup, Report report)
      throws Exception {
    boolean applies =
        switch (wanted) {
          case WARM, GROWTH, SHAPES -> true;
          case DOCUMENTS ->
              rig.scenario == Scenario.REDIS || rig.scenario == Scenario.ELASTICSEARCH;
          case DELAY -> rig.destination.hasOneAddress();
          case LATENCY, REPLAY -> rig.destination.showsEachWrite();
          case COLD, STORAGE -> rig.destination.keepsRows();
        };
    if (!applies) {
      return;
    }
    var throughput = new Throughput(rig, lineup, report);
    switch (wanted) {
      case COLD -> throughput.cold();
      case WARM -> throughput.warm();
      case DELAY -> throughput.delay();
      case LATENCY -> new Latency(rig, lineup, report).run();
      case REPLAY -> throughput.replay();
      case STORAGE -> throughput.storage();
      case GROWTH -> throughput.growth();
      case SHAPES -> throughput.shapes();
      case DOCUMENTS -> new DocumentsCase(rig, report).run();
    }
  }
}
