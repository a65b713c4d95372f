package io.cdcsink.testkit.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The folder that holds the servers of one build. Its owner is the Maven process, so that every
 * module's tests share them; outside Maven, it is this JVM. {@code CDCSINK_SERVERS_OWNER} names
 * another process, to keep the servers between builds. A {@link Reaper} clears up after the owner.
 */
final class Workspace {
  private static final String MAVEN = "org.codehaus.plexus.classworlds.launcher.Launcher";
  private static final Map<String, Object> LOCKS = new ConcurrentHashMap<>();
  private static @Nullable Path root;

  private Workspace() {}

  /** Work that can fail with an I/O error. */
  interface Task<T> {
    T run() throws IOException, InterruptedException;
  }

  static synchronized Path root() {
    if (root == null) {
      ProcessHandle owner = owner();
      Path folder =
          Path.of(
              System.getProperty("java.io.tmpdir"), "cdcsink-servers-" + Reaper.identity(owner));
      unchecked(() -> Files.createDirectories(folder.resolve(Reaper.PROCESSES)));
      root = folder;
      once("reaper", () -> startReaper(owner, folder));
      if (owner.equals(ProcessHandle.current())) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Reaper.clear(folder)));
      }
    }
    return root;
  }

  private static ProcessHandle owner() {
    String named = System.getenv("CDCSINK_SERVERS_OWNER");
    if (named != null) {
      return ProcessHandle.of(Long.parseLong(named))
          .orElseThrow(
              () ->
                  new IllegalStateException(
                      "CDCSINK_SERVERS_OWNER names no running process. Set it to $$, or unset it."));
    }
    return Stream.iterate(
            ProcessHandle.current().parent(),
            Optional::isPresent,
            at -> at.flatMap(ProcessHandle::parent))
        .map(Optional::orElseThrow)
        .limit(2) // Surefire starts its JVM through a shell
        .filter(process -> process.info().commandLine().orElse("").contains(MAVEN))
        .findFirst()
        .orElse(ProcessHandle.current());
  }

  private static String startReaper(ProcessHandle owner, Path folder) throws IOException {
    Process reaper =
        new ProcessBuilder(
                java(),
                "-Xmx16m",
                "-Xint",
                "-XX:+UseSerialGC",
                "-cp",
                locationOf(Reaper.class).toString(),
                Reaper.class.getName(),
                String.valueOf(owner.pid()),
                folder.toString())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    ServerProcess.register(reaper.toHandle());
    return String.valueOf(reaper.pid());
  }

  /** Does the task once for the whole build, and gives everyone its result. */
  static String once(String name, Task<String> task) {
    Path result = root().resolve(name + ".once");
    synchronized (LOCKS.computeIfAbsent(name, n -> new Object())) {
      return unchecked(
          () -> {
            try (FileChannel lock =
                FileChannel.open(
                    root().resolve(name + ".lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE)) {
              lock.lock();
              if (!Files.exists(result)) {
                Files.writeString(result, task.run());
              }
              return Files.readString(result);
            }
          });
    }
  }

  /** A new empty folder, which an unprivileged user can reach. */
  static Path newFolder(String name) {
    return unchecked(
        () ->
            Files.createDirectory(
                root().resolve(name + "-" + UUID.randomUUID().toString().substring(0, 8))));
  }

  /** A file of a Maven dependency that is no jar, and so is not on the class path. */
  static Path artifact(String pathInRepository) {
    // kafka-clients lies six levels down: org/apache/kafka/kafka-clients/VERSION/FILE.
    Path file =
        locationOf(KafkaConsumer.class)
            .resolve("../../../../../..")
            .normalize()
            .resolve(pathInRepository);
    if (!Files.exists(file)) {
      throw new IllegalStateException(
          "The test kit needs " + file + ". Build with Maven, or use -Dservers=docker");
    }
    return file;
  }

  /**
   * For a server's JVM. Tests are short, so they end sooner with the first JIT tier alone, and with
   * no verification of the server's classes.
   */
  static String jvmOptions() {
    return System.getProperty(
        "servers.jvm",
        "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions"
            + " -XX:-BytecodeVerificationRemote");
  }

  static String java() {
    return jdkTool("java");
  }

  static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  private static Path locationOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  static <T> T unchecked(Task<T> task) {
    try {
      return task.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    }
  }
}
