package io.cdcsink.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.benchmark.destination.Destination;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Set;
import picocli.CommandLine;

/** What bin/benchmark runs. Tables go to standard output, and progress to standard error. */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0 && arguments[0].equals("micro")) {
      org.openjdk.jmh.Main.main(Arrays.copyOfRange(arguments, 1, arguments.length));
      return;
    }
    var options = new Options();
    var commandLine = new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true);
    try {
      commandLine.parseArgs(arguments);
      options.check();
    } catch (CommandLine.ParameterException | IllegalArgumentException e) {
      System.err.println("benchmark: " + e.getMessage());
      System.exit(2);
    }
    if (options.help) {
      commandLine.usage(System.out);
      return;
    }
    int status = 1;
    try {
      status = run(options) ? 0 : 1;
    } catch (Exception e) {
      e.printStackTrace(System.err);
    } finally {
      System.exit(status); // its hooks end the servers and the sides
    }
  }

  private static boolean run(Options options) throws Exception {
    // In tests, Kafka and Elasticsearch have small heaps and no optimising compiler.
    System.setProperty("servers.jvm", "-Xms1g -Xmx1g");
    var report = new Report(new PrintStream(System.out, true, UTF_8));
    try (var topics = new Topics()) {
      for (Destination.Kind kind : options.destinations) {
        try (var rig = new Rig(options, topics, kind)) {
          for (Options.Case wanted : options.cases) {
            run(wanted, rig, report);
          }
        }
      }
    }
    return !report.hasFailed();
  }

  private static void run(Options.Case wanted, Rig rig, Report report) throws Exception {
    boolean needsRows =
        Set.of(Options.Case.REPLAY, Options.Case.STORAGE, Options.Case.LATENCY).contains(wanted);
    if (needsRows && rig.kind == Destination.Kind.NONE) {
      return;
    }
    var throughput = new Throughput(rig, report);
    switch (wanted) {
      case SPEED -> throughput.speed();
      case REPLAY -> throughput.replay();
      case STORAGE -> throughput.storage();
      case LATENCY -> new Latency(rig, report).run();
      case GROWTH -> throughput.growth();
      case SHAPES -> throughput.shapes();
    }
  }
}
