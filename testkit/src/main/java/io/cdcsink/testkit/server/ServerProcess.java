package io.cdcsink.testkit.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server as a child process, with a folder and a log of its own. */
final class ServerProcess {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private final Path folder;
  private final ProcessBuilder command;
  private final Callable<Boolean> ready;
  private @Nullable Process process;

  /** {@code ready} may throw for as long as the server is starting. */
  ServerProcess(
      Path folder, List<String> command, Map<String, String> environment, Callable<Boolean> ready) {
    this.folder = folder;
    this.command = builder(folder, command);
    this.command.environment().putAll(environment);
    this.ready = ready;
  }

  /** For a server that refuses root: as root, gives its folder to "nobody" and runs it as that. */
  static List<String> unprivileged(Path folder, String... command) {
    if (!ROOT) {
      return List.of(command);
    }
    run(folder, List.of("chown", "-R", "nobody", folder.toString()));
    return Stream.concat(
            Stream.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
            Stream.of(command))
        .toList();
  }

  /** Runs a set-up command to its end. */
  static void run(Path folder, List<String> command) {
    if (Workspace.unchecked(() -> builder(folder, command).start().waitFor()) != 0) {
      throw failure(folder, command.get(0) + " failed");
    }
  }

  static void register(ProcessHandle process) throws IOException {
    Files.createFile(Workspace.root().resolve(Reaper.PROCESSES).resolve(Reaper.identity(process)));
  }

  /** Starts the server, on the data that it had if it ran before, and waits until it is ready. */
  void start() {
    Process started = Workspace.unchecked(this::launch);
    Instant deadline = Instant.now().plus(START_TIMEOUT);
    while (!isReady()) {
      if (!started.isAlive() || Instant.now().isAfter(deadline)) {
        kill();
        throw failure(folder, "The server did not start");
      }
      Workspace.unchecked(() -> started.waitFor(100, TimeUnit.MILLISECONDS));
    }
  }

  private Process launch() throws IOException {
    process = command.start();
    register(process.toHandle());
    return process;
  }

  private boolean isReady() {
    try {
      return ready.call();
    } catch (Exception stillStarting) {
      return false;
    }
  }

  /** With SIGKILL, as a crash would. */
  void kill() {
    Process running = process;
    if (running != null) {
      List<ProcessHandle> family = Reaper.kill(running.toHandle());
      Workspace.unchecked(running::waitFor);
      // An orphan that nobody reaps stays "alive", but has no command any more.
      while (family.stream()
          .anyMatch(member -> member.isAlive() && member.info().command().isPresent())) {
        LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
      }
      process = null;
    }
  }

  void close() {
    kill();
    Reaper.delete(folder.toFile());
  }

  private static ProcessBuilder builder(Path folder, List<String> command) {
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("server.log").toFile()));
  }

  private static IllegalStateException failure(Path folder, String what) {
    String log =
        Workspace.unchecked(() -> Files.readString(folder.resolve("server.log"), ISO_8859_1));
    return new IllegalStateException(
        what + ". Its log ends:\n" + log.substring(Math.max(0, log.length() - 4000)));
  }
}
