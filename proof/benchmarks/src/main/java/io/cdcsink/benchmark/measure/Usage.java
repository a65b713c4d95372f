package io.cdcsink.benchmark.measure;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads Linux's /proc. Elsewhere, and for a process that has ended, every figure is 0. */
final class Usage {
  private static final double TICKS_PER_SECOND = 100;

  private Usage() {}

  /** The CPU of a process and of its descendants, running or ended. */
  static double cpuSeconds(ProcessHandle root) {
    while (true) {
      List<ProcessHandle> family = familyOf(root).toList();
      double seconds = cpuSeconds(family);
      // A process that ends meanwhile hands its time to its parent, and may be miscounted.
      if (family.stream().skip(1).allMatch(ProcessHandle::isAlive)) {
        return seconds;
      }
    }
  }

  private static Stream<ProcessHandle> familyOf(ProcessHandle root) {
    return Stream.concat(Stream.of(root), root.descendants());
  }

  private static double cpuSeconds(List<ProcessHandle> processes) {
    return processes.stream().mapToDouble(process -> times(read(process.pid() + "/stat"), 4)).sum();
  }

  /** The CPU of each running JIT compiler thread of the processes' families, by thread id. */
  static Map<String, Double> compilerSeconds(Stream<ProcessHandle> roots) {
    Map<String, Double> seconds = new HashMap<>();
    roots.flatMap(Usage::familyOf).forEach(process -> addCompilers(process, seconds));
    return seconds;
  }

  private static void addCompilers(ProcessHandle process, Map<String, Double> seconds) {
    String tasks = process.pid() + "/task/";
    for (String thread : requireNonNullElse(new File("/proc", tasks).list(), new String[0])) {
      String stat = read(tasks + thread + "/stat");
      if (stat.contains(" CompilerThre")) { // Linux cuts "C2 CompilerThread0" short
        seconds.put(thread, times(stat, 2));
      }
    }
  }

  /** After the name come the state, ten other fields, two own times and two of ended children. */
  private static double times(String stat, int count) {
    return seconds(
        Stream.of(stat.replaceFirst("(?s).*\\) ", "").split(" ", -1)).skip(11).limit(count));
  }

  /** The CPU of all the machine's processes. */
  static double machineCpuSeconds() {
    return seconds(Stream.of(read("stat").split(" +", -1)).skip(1).limit(3));
  }

  /** The most that the process has had in RAM since it started. */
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
