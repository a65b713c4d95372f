package io.cdcsink.differential;

import io.cdcsink.differential.Result.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import java.util.stream.LongStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** bin/differential-test. */
@Command(
    name = "differential-test",
    description =
        "Streams random tables from a real database into the three sinks, and compares every cell.",
    footer = "Exit status: 0 if no seed failed, 1 if one did, 2 for bad usage.",
    showDefaultValues = true,
    sortOptions = false)
final class Main implements Callable<Integer> {
  @Option(names = "--source", description = "postgres or mariadb.")
  Dialect source = Dialect.POSTGRES;

  @Option(
      names = "--seeds",
      split = ",",
      description = "Seeds and ranges of them, such as 7 or 1-500.")
  List<String> seeds = List.of("1-12");

  @Option(names = "--parallel", description = "How many seeds run at once.")
  int parallel = 6;

  @Option(names = "--verbose", description = "Prints every seed, and not only those that fail.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  public static void main(String[] args) {
    // The reader of MariaDB's log reports each connection there.
    LogManager.getLogManager().reset();
    System.exit(
        new CommandLine(new Main()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() {
    if (parallel < 1
        || parallel > 32
        || !seeds.stream().allMatch(range -> range.matches("\\d{1,18}(-\\d{1,18})?"))
        || seeds().findAny().isEmpty()) {
      System.err.println("Give seeds such as 7 or 1-500, and run 1 to 32 at once.");
      return CommandLine.ExitCode.USAGE;
    }
    System.err.println("Starting the servers.");
    try (var servers = new Servers()) {
      Instant start = Instant.now();
      List<Result> results = new ArrayList<>();
      for (Result result : Campaign.run(servers, source, seeds(), parallel).toIterable()) {
        results.add(result);
        if (verbose || result.verdict() == Verdict.FAILED) {
          System.out.println(result);
        }
      }
      var tally = new Tally(results);
      System.out.printf(
          "%s%nThe seeds took %d s.%n", tally, Duration.between(start, Instant.now()).toSeconds());
      return tally.with(Verdict.FAILED).isEmpty() ? 0 : 1;
    }
  }

  private LongStream seeds() {
    return seeds.stream()
        .map(range -> range.split("-", -1))
        .flatMapToLong(
            ends ->
                LongStream.rangeClosed(
                    Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1])));
  }
}
