package io.cdcsink.differential;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.cdcsink.differential.Result.Verdict;
import java.util.List;
import java.util.TreeMap;

/** The counts with which a campaign ends. */
record Tally(List<Result> results) {
  private static final String LINE = "%-26s %6s %6s %19s %7s %10s %9s%n";

  List<Result> with(Verdict verdict) {
    return results.stream().filter(result -> result.verdict() == verdict).toList();
  }

  @Override
  public String toString() {
    var text =
        new StringBuilder(
            LINE.formatted(
                "Stream", "Seeds", "Right", "Stopped as planted", "Failed", "Cells", "Searches"));
    results.stream()
        .collect(
            groupingBy(result -> result.dialect() + " " + result.stream(), TreeMap::new, toList()))
        .forEach((stream, some) -> text.append(new Tally(some).line(stream)));
    text.append(line("All"));
    with(Verdict.STOPPED_AS_PLANTED).stream()
        .collect(groupingBy(result -> result.remarks().get(0), TreeMap::new, counting()))
        .forEach((cause, count) -> text.append("Stopped by %s: %d%n".formatted(cause, count)));
    return text.append("Failed seeds: ")
        .append(with(Verdict.FAILED).stream().map(Result::seed).sorted().toList())
        .toString();
  }

  private String line(String name) {
    return LINE.formatted(
        name,
        results.size(),
        with(Verdict.RIGHT).size(),
        with(Verdict.STOPPED_AS_PLANTED).size(),
        with(Verdict.FAILED).size(),
        results.stream().mapToLong(Result::cells).sum(),
        results.stream().mapToLong(Result::searches).sum());
  }
}
