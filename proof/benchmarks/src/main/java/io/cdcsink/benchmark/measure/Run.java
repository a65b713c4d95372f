package io.cdcsink.benchmark.measure;

import java.util.Locale;

/**
 * One run's figures. CPU is in microseconds a change.
 *
 * @param jitShare the JIT compilers' share of the CPU of the side, the server and Kafka
 * @param otherLoad the cores that programs other than the benchmark's kept busy
 */
public record Run(
    double changesPerSecond,
    double cpu,
    double serverCpu,
    double kafkaCpu,
    double jitShare,
    double peakMegabytes,
    double otherLoad) {
  /** Whether the JIT compilers took under 5% of the CPU. */
  public boolean isWarm() {
    return jitShare < 0.05;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%.1f thousand a second; CPU us a change: own %.1f, server %.1f; JIT %.1f%%",
        changesPerSecond / 1e3,
        cpu,
        serverCpu,
        jitShare * 100);
  }
}
