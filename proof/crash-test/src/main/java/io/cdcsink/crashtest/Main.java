package io.cdcsink.crashtest;

import io.cdcsink.crashtest.check.History;
import io.cdcsink.crashtest.harness.Group;
import io.cdcsink.crashtest.harness.Servers;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** bin/crash-test. */
@Command(
    name = "crash-test",
    description =
        "Starts Kafka, Elasticsearch, PostgreSQL, Redis and consumers on this machine, breaks them, and checks every row.",
    footer = "Exit status: 0 if nothing was found, 1 if something was, 2 for bad usage.",
    showDefaultValues = true,
    sortOptions = false)
final class Main implements Callable<Integer> {
  private static final int MAX_CHANGES = 20_000_000;

  @Option(names = "--changes", description = "How many changes the source makes.")
  int changes = 20_000;

  @Option(names = "--faults", description = "How many faults. The default is one of each kind.")
  int faults = Fault.values().length;

  @Option(names = "--consumers", description = "How many consumer processes.")
  int consumers = 2;

  @Option(names = "--seed", description = "Decides the changes and the faults.")
  long seed = 1;

  @Option(names = "--sinks", description = "Beside PostgreSQL and Redis: ${COMPLETION-CANDIDATES}.")
  Servers.Sinks sinks = Servers.Sinks.ELASTICSEARCH;

  @Option(names = "--logs", description = "The folder for the consumers' logs.")
  Path logs = Path.of("target", "crash-test");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Main()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (faults < 0
        || changes <= faults
        || changes > MAX_CHANGES
        || consumers < 2
        || consumers > Group.PARTITIONS) {
      System.err.printf(
          "Give 2 to %d consumers, 0 or more faults, and more changes than faults, up to %,d.%n",
          Group.PARTITIONS, MAX_CHANGES);
      return CommandLine.ExitCode.USAGE;
    }
    System.err.println("Starting the servers. The consumers' logs go to " + logs);
    try (var servers = new Servers(sinks);
        var run = new CrashRun(servers, new History(changes, seed), consumers, seed, logs)) {
      CrashRun.Result result = run.run(Fault.plan(faults, seed));
      System.out.printf(
          "Seed %d: %,d changes in %,d records, %d faults. Keys read meanwhile: %s%n%s%n",
          seed, changes, result.records(), faults, result.watched(), result.findings());
      return result.findings().counts().isEmpty() ? 0 : 1;
    }
  }
}
