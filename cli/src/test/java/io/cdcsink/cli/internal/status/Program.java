package io.cdcsink.cli.internal.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;

/** A child process that says on which port it listens. Its log stays in target/. */
final class Program implements AutoCloseable {
  private final Process process;
  private final String url;

  /** Waits for output that matches {@code portPattern}, whose group is the port. */
  Program(String portPattern, String... command) throws IOException {
    String name = Path.of(command[0]).getFileName() + "-";
    Path log = Files.createTempFile(Path.of("target"), name, ".log");
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      Matcher port = Pattern.compile(portPattern).matcher("");
      patiently().until(() -> !process.isAlive() || port.reset(Files.readString(log)).find());
      assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
      url = "http://127.0.0.1:" + port.group(1) + "/";
    } catch (Throwable e) {
      close();
      throw e;
    }
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90)).pollInSameThread();
  }

  String url() {
    return url;
  }

  /** Sends SIGTERM. */
  void stop() {
    process.destroy();
  }

  int awaitExit() {
    return process.onExit().join().exitValue();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
