package io.cdcsink.benchmark.measure;

import java.util.List;
import java.util.concurrent.Callable;

/** A server, with the child processes that appeared while it started. */
public record Started<T>(T server, List<ProcessHandle> processes) {
  public static <T> Started<T> by(Callable<T> start) throws Exception {
    List<ProcessHandle> before = ProcessHandle.current().children().toList();
    T server = start.call();
    return new Started<>(
        server,
        ProcessHandle.current().children().filter(child -> !before.contains(child)).toList());
  }
}
