package io.cdcsink.benchmark.measure;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Measures a side, the destination's server and Kafka, from the moment that the meter is made. */
public final class Meter {
  private final ProcessHandle side;
  private final List<ProcessHandle> server;
  private final List<ProcessHandle> kafka;
  private final Reading start;
  private final long startNanos = System.nanoTime();
  private long clockStart = startNanos;

  private record Reading(
      double side, Map<String, Double> compilers, double server, double kafka, double others) {}

  public Meter(ProcessHandle side, List<ProcessHandle> server, List<ProcessHandle> kafka) {
    this.side = side;
    this.server = server;
    this.kafka = kafka;
    start = read();
  }

  /** Starts the rate's time anew. CPU still counts from the meter's start. */
  public void restartClock() {
    clockStart = System.nanoTime();
  }

  public Run stop(int changes) {
    long endNanos = System.nanoTime();
    Reading end = read();
    double cpu = end.side - start.side;
    double allCpu = cpu + (end.server - start.server) + (end.kafka - start.kafka);
    double jit =
        end.compilers.entrySet().stream()
            .mapToDouble(
                thread -> thread.getValue() - start.compilers.getOrDefault(thread.getKey(), 0.0))
            .sum();
    double microsPerChange = 1e6 / changes;
    return new Run(
        changes * 1e9 / (endNanos - clockStart),
        cpu * microsPerChange,
        (end.server - start.server) * microsPerChange,
        kafka.isEmpty() ? Double.NaN : (end.kafka - start.kafka) * microsPerChange,
        allCpu > 0 ? jit / allCpu : 0,
        Usage.peakMegabytes(side),
        Math.max(0, end.others - start.others) * 1e9 / (endNanos - startNanos));
  }

  private Reading read() {
    return new Reading(
        Usage.cpuSeconds(side),
        Usage.compilerSeconds(Stream.of(List.of(side), server, kafka).flatMap(List::stream)),
        server.stream().mapToDouble(Usage::cpuSeconds).sum(),
        kafka.stream().mapToDouble(Usage::cpuSeconds).sum(),
        Usage.machineCpuSeconds() - Usage.cpuSeconds(ProcessHandle.current()));
  }
}
