package io.cdcsink.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What processes have used, from Linux's /proc. Elsewhere, and for one that has gone, it is 0. */
final class Usage {
  private static final double TICKS_PER_SECOND = 100;

  private Usage() {}

  /** With that of its descendants, running or ended. */
  static double cpuSeconds(ProcessHandle root) {
    while (true) {
      List<ProcessHandle> family = Stream.concat(Stream.of(root), root.descendants()).toList();
      double seconds = cpuSeconds(family);
      // One that ends meanwhile hands its time to its parent, and may be miscounted.
      if (family.stream().skip(1).allMatch(ProcessHandle::isAlive)) {
        return seconds;
      }
    }
  }

  private static double cpuSeconds(List<ProcessHandle> processes) {
    return processes.stream()
        // After its name come its state, ten other fields, and four times.
        .map(process -> read(process.pid() + "/stat").replaceFirst("(?s).*\\) ", ""))
        .mapToDouble(fields -> seconds(Stream.of(fields.split(" ", -1)).skip(11).limit(4)))
        .sum();
  }

  /** Of all the machine's processes. */
  static double machineCpuSeconds() {
    return seconds(Stream.of(read("stat").split(" +", -1)).skip(1).limit(3));
  }

  /** The most that it has had in RAM since it started. */
  static double peakMegabytes(ProcessHandle process) {
    Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+)").matcher(read(process.pid() + "/status"));
    return peak.find() ? Long.parseLong(peak.group(1)) / 1024.0 : 0;
  }

  private static double seconds(Stream<String> ticks) {
    return ticks.mapToLong(Long::parseLong).sum() / TICKS_PER_SECOND;
  }

  private static String read(String file) {
    try {
      return Files.readString(Path.of("/proc", file));
    } catch (IOException gone) {
      return "";
    }
  }
}
