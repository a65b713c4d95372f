package io.cdcsink.benchmark.measure;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** One figure from several runs. */
public record Sample(List<Double> sorted) {
  public static <T> Sample of(Collection<T> runs, ToDoubleFunction<T> figure) {
    return new Sample(runs.stream().map(figure::applyAsDouble).sorted().toList());
  }

  public double median() {
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  public double percentile(int percent) {
    return sorted.get((sorted.size() * percent + 99) / 100 - 1);
  }

  public double max() {
    return percentile(100);
  }

  /** The median and the range. */
  @Override
  public String toString() {
    return sorted.size() == 1
        ? String.format(Locale.ROOT, "%.1f", median())
        : String.format(Locale.ROOT, "%.1f (%.1f to %.1f)", median(), sorted.get(0), max());
  }
}
