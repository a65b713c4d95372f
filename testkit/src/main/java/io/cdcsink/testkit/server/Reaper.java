package io.cdcsink.testkit.server;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A small process that kills a build's servers when the build ends, even by SIGKILL. JDK only. */
final class Reaper {
  /** The folder with an empty file for each process, named by its {@link #identity}. */
  static final String PROCESSES = "processes";

  private Reaper() {}

  public static void main(String[] args) throws InterruptedException {
    Optional<ProcessHandle> owner = ProcessHandle.of(Long.parseLong(args[0]));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> clear(Path.of(args[1]))));
    while (owner.filter(ProcessHandle::isAlive).isPresent()) {
      Thread.sleep(50);
    }
  }

  /** The process's id and start time, since a process id gets used again. */
  static String identity(ProcessHandle process) {
    return process.pid()
        + "-"
        + process.info().startInstant().map(Instant::getEpochSecond).orElse(0L);
  }

  static void clear(Path workspace) {
    for (File file :
        requireNonNullElse(workspace.resolve(PROCESSES).toFile().listFiles(), new File[0])) {
      String[] parts = file.getName().split("-", -1);
      ProcessHandle.of(Long.parseLong(parts[0]))
          .filter(process -> !process.equals(ProcessHandle.current()))
          // Two JVMs work out the same start time only to within a second or so.
          .filter(
              process ->
                  process
                      .info()
                      .startInstant()
                      .filter(at -> Math.abs(at.getEpochSecond() - Long.parseLong(parts[1])) <= 2)
                      .isPresent())
          .ifPresent(Reaper::kill);
    }
    delete(workspace.toFile());
  }

  /** Returns the process and its descendants, which may still be dying. */
  static List<ProcessHandle> kill(ProcessHandle process) {
    List<ProcessHandle> family = Stream.concat(Stream.of(process), process.descendants()).toList();
    family.forEach(ProcessHandle::destroyForcibly);
    return family;
  }

  static void delete(File file) {
    if (!Files.isSymbolicLink(file.toPath())) {
      Stream.of(requireNonNullElse(file.listFiles(), new File[0])).forEach(Reaper::delete);
    }
    file.delete();
  }
}
