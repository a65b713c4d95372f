package io.cdcsink.benchmark.side;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A side's process. Its {@link Signals} can be waited for, and its other output goes to a log. */
public final class Jvm implements AutoCloseable {
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(3);
  private static final String EXITED = "@exited";

  private final Process process;
  private final Path log;
  private final BlockingQueue<String> signals = new LinkedBlockingQueue<>();
  private final Thread killer;

  Jvm(ProcessBuilder command, Path log) throws IOException {
    this.log = log;
    process = command.redirectErrorStream(true).start();
    killer = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(killer);
    new Thread(this::listen).start();
  }

  private void listen() {
    try (BufferedReader output = process.inputReader();
        var file = new PrintWriter(Files.newBufferedWriter(log), true)) {
      output.lines().forEach(line -> route(line, file));
    } catch (IOException | UncheckedIOException closed) {
      // The process has been ended.
    }
    signals.add(EXITED);
  }

  private void route(String line, PrintWriter file) {
    if (line.startsWith("@")) {
      signals.add(line);
    } else {
      file.println(line);
    }
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  void tell(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** Passes over other signals until the wanted signal comes. */
  public void await(String wanted) throws InterruptedException {
    for (String signal = ""; !wanted.equals(signal); ) {
      signal = signals.poll(LONGEST_SILENCE.toSeconds(), TimeUnit.SECONDS);
      if (signal == null || signal.equals(EXITED)) {
        throw failure(signal == null ? "is stuck" : "has ended");
      }
    }
  }

  IllegalStateException failure(String problem) {
    return new IllegalStateException("A side " + problem + ". See " + log);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    Runtime.getRuntime().removeShutdownHook(killer);
  }
}
